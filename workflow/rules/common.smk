from snakemake.settings.types import DeploymentMethod

from slantlab.config import load_config
from slantlab.embeddings.plan import EmbeddingsPlan
from slantlab.errors import stop_on_fault
from slantlab.licence import require_licence
from slantlab.locations import PACKAGE, WORKFLOW
from slantlab.news.plan import MIND_FILES, NewsPlan
from slantlab.rules import Run, one_of, threads_by_size

with stop_on_fault():
    CONFIG = load_config(config)
    RUN = Run(CONFIG, DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method)
    NEWS = CONFIG.news and NewsPlan(RUN, CONFIG.news)
    EMBEDDINGS = CONFIG.embeddings and EmbeddingsPlan(RUN, CONFIG.embeddings)

STUDIES = {name: plan for name, plan in dict(news=NEWS, embeddings=EMBEDDINGS).items() if plan}
LOGS = f"{RUN.folder}/logs"
ENVIRONMENT = str(WORKFLOW / "envs/slantlab.yaml")
CLAIMS = str(WORKFLOW / "config/claims.yaml")
TEMPLATES = sorted(map(str, PACKAGE.glob("report/templates/*")))


wildcard_constraints:
    seed=r"\d+",
    split="train|dev|test",
    model=r"[\w.+-]+",
    source=r"[\w.-]+",
    name=r"[\w.-]+",


onstart:
    with stop_on_fault():
        require_licence(
            job.wildcards.name for job in workflow.dag.needrun_jobs() if job.name == "fetch"
        )


onsuccess:
    if not workflow.remote_exec:
        with_report = any(job.name == "write_report" for job in workflow.dag.jobs)
        print(RUN.whereabouts(with_report), file=sys.stderr)
