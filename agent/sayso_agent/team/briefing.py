"""What opens a turn that no user asked for."""

from sayso_agent.conversation import Conversation
from sayso_agent.history import Asked, Replied
from sayso_agent.requests import asked_now


def opening(work: str, parent: Conversation) -> Asked:
    """A user's message is leave to open and fetch its addresses, so none of the `work`, which a model wrote, goes in.

    Only those of its addresses do that the user gave in the `parent` conversation, or that a search there returned.
    """
    known = []
    for entry in (entry for turn in parent.recent_turns() for entry in turn):
        if isinstance(entry, Asked):
            known += [word.strip("<>()\"'“”,.?!") for word in entry.text.replace(" dot ", ".").split()]
        elif isinstance(entry, Replied):
            known += entry.found
    written = (
        address
        for word in known
        if "." in word
        for address in ([word] if "://" in word else [f"https://{word}", f"https://www.{word}"])
    )
    addresses = " ".join(dict.fromkeys(address for address in written if address in work))
    return asked_now("Get on with your work." + f" You may fetch: {addresses}" * bool(addresses))
