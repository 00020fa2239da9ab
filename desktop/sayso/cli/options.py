"""From parsed arguments to settings and options."""

import os
from argparse import Namespace
from pathlib import Path

from sayso.assembly import Options
from sayso.log import start_log
from sayso.settings import Sources


def sources_of(arguments: Namespace) -> Sources:
    start_log(debug=arguments.debug)
    env_file = arguments.env_file or os.environ.get("SAYSO_ENV_FILE")
    model = getattr(arguments, "model", None)
    return Sources({"model": model} if model else {}, Path(env_file).absolute() if env_file else None)


def options_of(arguments: Namespace) -> Options:
    tools = None if arguments.tools is None else [name.strip() for name in arguments.tools.split(",") if name.strip()]
    return Options(
        tools,
        not arguments.no_cache,
        getattr(arguments, "conversation", ""),
        getattr(arguments, "new", False),
        arguments.timeout,
        arguments.workspace,
        arguments.approve or "ask",
        is_brief=arguments.command == "ask",
    )
