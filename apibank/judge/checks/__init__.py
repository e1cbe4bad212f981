"""Automatic findings on any dialogue. Importing a module declares its checks."""

from importlib import import_module
from pkgutil import walk_packages

from apibank.core.records import Finding
from apibank.judge.checks.subject import CHECKS, Subject

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)


def run_checks(subject: Subject) -> list[Finding]:
    """In the order of the turns, with findings about the whole dialogue last."""
    findings = [finding for check in CHECKS for finding in check(subject)]
    return sorted(findings, key=lambda finding: (finding.turn is None, finding.turn))
