"""`sayso doctor`."""

import asyncio
import json
import textwrap
from argparse import Namespace
from dataclasses import asdict

from sayso.cli.options import sources_of
from sayso.cli.output import harmless
from sayso.doctor import Finding, examine


def run(arguments: Namespace) -> int:
    async def report() -> int:
        faults = 0
        async for finding in examine(sources_of(arguments)):
            faults += not finding.ok
            print(json.dumps(asdict(finding), ensure_ascii=False) if arguments.json else _lines(finding), flush=True)
        return faults

    faults = asyncio.run(report())
    if not arguments.json:
        print(f"\n{faults} to mend." if faults else "\nEverything works.")
    return int(faults > 0)


def _lines(finding: Finding) -> str:
    text = f"{finding.part}: {finding.text}\n{finding.remedy}".strip()
    return harmless(("✓ " if finding.ok else "✗ ") + textwrap.indent(text, "  ").lstrip())
