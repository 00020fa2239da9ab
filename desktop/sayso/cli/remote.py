"""The commands that control or watch the running app."""

from argparse import Namespace

from sayso import control


def run(arguments: Namespace) -> int:
    for line in control.send(arguments.command):
        print(line.decode(), flush=True)
    return 0
