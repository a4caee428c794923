"""The one path from a plan to results. A study is made in this process or on a cluster, and analysed the same way."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from reportgen import local, provenance
from reportgen.analysis.assembly import assemble
from reportgen.core.cases import Study
from reportgen.planning import Plan
from reportgen.results.report import Results


def run(plan: Plan) -> Results:
    """Return the results of a plan."""
    created = provenance.build_time()
    with ThreadPoolExecutor(1) as background, np.errstate(all="ignore"):
        git = background.submit(provenance.git_state, plan.loaded.folder)  # in a large repository it takes seconds
        study = _study(plan)
        return assemble(study, provenance.record(study, plan.trains, created, git.result()))


def _study(plan: Plan) -> Study:
    if plan.options.dask is None:
        return local.study(plan)
    from reportgen.cluster import client, reduction

    if not plan.runs_models:
        return reduction.study(plan, plan.options.dask)
    with client.connected(plan.options.dask, plan.options.jobs):  # the rows stay here, and the fits go to the workers
        return local.study(plan)
