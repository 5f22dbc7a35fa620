# The jobs' environment under `--sdm conda`. The libraries are the builds that `make` installs, so
# both give the same numbers. slantlab itself is absent: a job imports the source that launched it.
channels:
  - conda-forge
dependencies:
  - python =3.14
  - pip
  - pip:
      - huggingface-hub==2.10.0
      - jieba==0.42.1
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - noto-cjk-sans-otc==0.0.1
      - numpy==2.6.0
      - pandas==3.1.2
      - platformdirs==4.16.0
      - py3langid==0.4.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - regex==2027.1.8
      - requests==2.34.2
      - ruamel.yaml==0.19.1
      - safetensors==0.8.0
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - statsmodels==0.15.0
      - torch==2.16.0
      - transformers==5.27.1
      - uv==0.14.1
      - vadersentiment==3.3.2
