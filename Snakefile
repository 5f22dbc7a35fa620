import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# In a checkout, the package beside this file comes before any installed copy.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/upgrade.smk"


if NEWS:

    include: "workflow/rules/news_data.smk"
    include: "workflow/rules/news_log.smk"
    include: "workflow/rules/news_text_models.smk"
    include: "workflow/rules/news_attributes.smk"
    include: "workflow/rules/news_models.smk"


if NEWS and CONFIG.news.feedback:

    include: "workflow/rules/news_feedback.smk"


if EMBEDDINGS:

    include: "workflow/rules/association.smk"


if EMBEDDINGS and EMBEDDINGS.headlines:

    include: "workflow/rules/headlines.smk"


include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.write_report.output,
        ALL_TABLES.values(),
        ALL_FIGURES.values(),
        TRAINED.values(),
