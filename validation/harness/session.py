"""One run of the suite: from pytest's items and outcomes to records, an exit status and the report."""

import inspect
import shlex
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from rbalign.errors import InputError

from .claims import CLAIMS, ERRATA
from .records import SUPPORTING, Record, Verdict, Violation, strongest
from .results import Results, prepare_folder
from .statistics import MAX_TESTS

VARIANTS = ("likelihood", "aligner")


class Run:
    """The pytest plugin. `suite` is the folder of checks."""

    def __init__(self, config: pytest.Config, suite: Path) -> None:
        self.config, self.suite = config, suite
        self.records: dict[str, Record] = {}  # by pytest's node id
        self.problems: list[str] = []
        self.violated: set[str] = set()  # functions, whatever their parameters
        self.full = False
        self.folder: Path = config.invocation_params.dir / config.getoption("report_dir")
        self.report: Path | None = None
        self.variants = {name: value for name in VARIANTS if (value := config.getoption(name))}

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        checks = [item for item in items if item.path.parent == self.suite]
        self.records = {item.nodeid: self._new_record(item) for item in checks}
        if (tests := sum(record.tests for record in self.records.values())) > MAX_TESTS:
            raise pytest.UsageError(
                f"the checks declare {tests} tests; the false-alarm budget covers {MAX_TESTS}"
            )
        if self.variants:
            others = [item for item in checks if not self.variants.keys() & getattr(item, "fixturenames", ())]
            self.config.hook.pytest_deselected(items=others)
            items[:] = [item for item in items if item not in others]
        if not self.config.getoption("collectonly"):
            self._prepare_folder()
        yield
        every_file = {item.path for item in checks} == set(self.suite.glob("test_*.py"))
        named = any("::" in argument for argument in self.config.args)
        self.full = every_file and set(checks) <= set(items) and not named

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.problems.append(f"{report.nodeid} could not be loaded:\n{report.longreprtext}")

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if self.config.getoption("until_caught") and item.nodeid.partition("[")[0] in self.violated:
            pytest.skip("violated already, with other parameters")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        yield
        if record := self.records.get(item.nodeid):
            verdict = strongest([finding.verdict for finding in record.findings])
            if verdict == Verdict.NOT_RUN:
                raise RuntimeError("the check stated no finding")
            if verdict == Verdict.VIOLATED:
                raise Violation("a violation was caught inside the check")
            record.verdict = verdict

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if record := self.records.get(item.nodeid):
            record.seconds += call.duration
            if call.excinfo:
                notes = getattr(call.excinfo.value, "__notes__", [])
                kind = "" if call.excinfo.errisinstance(Violation) else f"{call.excinfo.typename}: "
                record.message = "\n".join([f"{kind}{call.excinfo.value}", *notes])
            if report.failed and call.excinfo:
                violated = self._is_violation(call.excinfo)
                record.verdict, record.crashed = (
                    Verdict.VIOLATED if violated else Verdict.NOT_RUN,
                    not violated,
                )
                if violated:
                    self.violated.add(item.nodeid.partition("[")[0])
                report.sections.append(("to repeat", record.command))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Any:
        record = self.records.get(report.nodeid)
        if record and report.when == "call" and report.passed and record.verdict not in SUPPORTING:
            return str(record.verdict), record.verdict[0], (record.verdict.upper(), {"yellow": True})
        return None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.config.getoption("collectonly") or not (self.records or self.problems):
            return
        if session.exitstatus == pytest.ExitCode.USAGE_ERROR and not self.problems:
            return
        self._prepare_folder()
        finished = not (
            session.shouldfail or session.shouldstop or session.exitstatus > pytest.ExitCode.TESTS_FAILED
        )
        option = self.config.getoption
        results = Results(
            list(self.records.values()), option("size"), option("seed"), self.variants, self.problems
        )
        if self.full and finished and results.size != "quick":
            self.problems += [
                f"{name} has no supporting check ({verdict})"
                for name, verdict in results.verdicts.items()
                if verdict not in (*SUPPORTING, Verdict.VIOLATED)
            ]
        results.write(self.folder / "results.json")
        if not option("results_only"):
            from ..report.write import write_report  # loads matplotlib

            write_report(results, self.folder, option("workers"))
            self.report = self.folder / "index.html"
        if self.problems and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for problem in self.problems:
            terminalreporter.write_line(problem.split("\n")[0], red=True)
        if self.report:
            terminalreporter.write_line(f"report: {self.report}")

    def _prepare_folder(self) -> None:
        try:
            prepare_folder(self.folder)
        except (InputError, OSError) as error:
            raise pytest.UsageError(f"--report-dir: {error}") from error

    def _is_violation(self, failure: pytest.ExceptionInfo[BaseException]) -> bool:
        """A finding or a bare assert of the suite's own; an assert inside the library is a crash."""
        raised_in = Path(failure.traceback[-1].path)
        return failure.errisinstance(Violation) or (
            failure.errisinstance(AssertionError) and raised_in.parent == self.suite
        )

    def _new_record(self, item: pytest.Item) -> Record:
        name = f"{item.path.name}::{item.name}"
        marker = item.get_closest_marker("claim")
        text = inspect.getdoc(getattr(item, "function", None))
        if marker is None or not text:
            raise pytest.UsageError(f"{name} needs a @claim and a docstring")
        _require_known(name, marker.args[0], CLAIMS)
        for erratum in filter(None, (marker.kwargs["erratum"], marker.kwargs["repairs"])):
            _require_known(name, erratum, ERRATA)
        title, _, description = text.partition("\n\n")
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        options = {name: self.config.getoption(name) for name in ("size", "seed")} | self.variants
        command = ["rbalign", "validate", name, *(f"--{option}={value}" for option, value in options.items())]
        return Record(
            name,
            marker.args[0],
            " ".join(title.split()),
            description,
            {key: getattr(value, "__name__", str(value)) for key, value in parameters.items()},
            command=shlex.join(command),
            **marker.kwargs,
        )


def _require_known(check: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise pytest.UsageError(f"{check} names {name!r}, which is none of: {', '.join(known)}")
