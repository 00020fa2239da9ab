"""The pipeline that a server's clients share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sayso.assembly import Options
from sayso.events import Failed, Final, Publish
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent.events import Result
from sayso_agent.trust import Verdict


@asynccontextmanager
async def hosting(sources: Sources, options: Options, tell_owner: Publish) -> AsyncIterator[Pipeline]:
    """`tell_owner` is given what belongs to no client, such as an MCP server's failure."""

    async def refuse(_: object) -> Verdict:
        return Verdict(False)

    pipeline = Pipeline(
        sources, options, "server", lambda stamped: None if stamped.turn else tell_owner(stamped), ask_user=refuse
    )
    try:
        yield pipeline
    finally:
        await pipeline.close()


def final_words(final: Final) -> str:
    if isinstance(final, Failed):
        return f"{final.message} {final.remedy}".strip()
    return final.text if isinstance(final, Result) else "Cancelled."
