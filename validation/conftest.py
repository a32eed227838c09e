"""The suite's options and fixtures."""

from contextlib import ExitStack
from pathlib import Path

import hypothesis
import pytest
from threadpoolctl import threadpool_limits

from rbalign.errors import InputError, require_integer
from rbalign.experiments.blocks import worker_pool
from rbalign.experiments.loading import load_function
from rbalign.experiments.methods import resolve

from .harness.check import SCALES, Check
from .harness.session import Run
from .harness.variants import Likelihood

collect_ignore = ["harness", "oracles", "planted", "report"]

_RUN = pytest.StashKey[Run]()
_EXAMPLES = 100  # for each property, at the default size
_SEARCH = (hypothesis.Phase.explicit, hypothesis.Phase.generate)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("rbalign validation").addoption
    add(
        "--size",
        choices=list(SCALES),
        default="default",
        help="quick: a tenth of the samples; deep: ten times",
    )
    add(
        "--report-dir", type=Path, default=Path("reports/latest"), metavar="DIR", help="where the report goes"
    )
    add("--seed", type=int, default=0, help="the root seed of every sample (default: 0)")
    add("--workers", type=int, help="local processes for sampling (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="sample on this dask cluster")
    add("--likelihood", metavar="MODULE:FUNCTION", help="run the checks of the ratio on this function")
    add("--aligner", metavar="MODULE:FUNCTION", help="run the regression panel on this function")
    add("--renew-baseline", action="store_true", help="store this run's results as the baselines")
    add("--results-only", action="store_true", help="write results.json, and draw no report")
    add(
        "--until-caught",
        action="store_true",
        help="leave a check at its first violation, without shrinking it",
    )


def pytest_configure(config: pytest.Config) -> None:
    run = config.stash[_RUN] = Run(config, Path(__file__).parent)
    config.pluginmanager.register(run)
    config.addinivalue_line("markers", "claim(name): the statement that a check tests")
    pools = ExitStack()
    config.add_cleanup(pools.close)
    # As in the workers. The matrices here are small, and on a busy machine BLAS threads wait on each other.
    pools.enter_context(threadpool_limits(1, "blas"))
    try:
        require_integer("--seed", config.getoption("seed"))
        if "likelihood" in run.variants:
            load_function(run.variants["likelihood"])
        if "aligner" in run.variants:
            resolve(run.variants["aligner"])
        if config.getoption("renew_baseline") and (run.variants or __package__ != "validation"):
            raise InputError("--renew-baseline needs a checkout, and neither --likelihood nor --aligner")
        pools.enter_context(
            worker_pool(workers=config.getoption("workers"), scheduler=config.getoption("scheduler"))
        )
    except InputError as error:
        raise pytest.UsageError(str(error)) from error
    hypothesis.settings.register_profile(
        "validation",
        max_examples=max(25, round(_EXAMPLES * SCALES[config.getoption("size")])),
        derandomize=True,
        database=None,
        deadline=None,
        phases=_SEARCH if config.getoption("until_caught") else (*_SEARCH, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("validation")


@pytest.fixture
def check(request: pytest.FixtureRequest) -> Check:
    """Draws this check's samples and takes its findings."""
    record = request.config.stash[_RUN].records[request.node.nodeid]
    return Check(record, size=request.config.getoption("size"), seed=request.config.getoption("seed"))


@pytest.fixture(scope="session")
def likelihood(pytestconfig: pytest.Config) -> Likelihood:
    """The ratio under test. With --likelihood, only the checks that take this fixture run."""
    return Likelihood(pytestconfig.getoption("likelihood"))


@pytest.fixture(scope="session")
def aligner(pytestconfig: pytest.Config) -> str:
    """The method under test. With --aligner, only the checks that take this fixture run."""
    return str(pytestconfig.getoption("aligner") or "propagation")


@pytest.fixture(scope="session")
def renew_baseline(pytestconfig: pytest.Config) -> bool:
    """Whether a regression check should store what it finds before it compares."""
    return bool(pytestconfig.getoption("renew_baseline"))
