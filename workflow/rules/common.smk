from snakemake.settings.types import DeploymentMethod

from slantlab.errors import stop_on_fault
from slantlab.io.locations import PACKAGE, WORKFLOW
from slantlab.pipeline.config import load_config
from slantlab.pipeline.embeddings_plan import EmbeddingsPlan
from slantlab.pipeline.fingerprint import Code
from slantlab.pipeline.log_files import MIND_FILES
from slantlab.pipeline.news_plan import NewsPlan
from slantlab.pipeline.rules import Run, for_each, one_of, threads_by_size
from slantlab.pipeline.supervisor import Supervisor
from slantlab.pipeline.upgrade import models_of_0_1, vectors_of_0_1

with stop_on_fault():
    CONFIG = load_config(config)
    RUN = Run(
        CONFIG,
        DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method,
        workflow.resource_settings._parsed_default_resources.get("slurm_partition"),
    )
    NEWS = CONFIG.news and NewsPlan(RUN, CONFIG.news)
    EMBEDDINGS = CONFIG.embeddings and EmbeddingsPlan(RUN, CONFIG.embeddings)
    SUPERVISOR = Supervisor(workflow, RUN)

STUDIES = {name: plan for name, plan in dict(news=NEWS, embeddings=EMBEDDINGS).items() if plan}
# Each study's tables by name, and the files of its trainings. Their rules add them here.
TABLES, TRAINED = {study: {} for study in STUDIES}, {}
RESULTS, STORE = RUN.folder, f"{RUN.folder}/store"
ENVIRONMENT = str(WORKFLOW / "envs/slantlab.yaml")
# Every rule runs this, with its own `call`. docs/architecture.md follows one down to its function.
JOB = RUN.job_command + " {params.call:q} {log:q}"


wildcard_constraints:
    name=r"[\w.-]+",


onstart:
    with stop_on_fault():
        SUPERVISOR.start()


onsuccess:
    SUPERVISOR.finish(succeeded=True)


onerror:
    SUPERVISOR.finish(succeeded=False)
