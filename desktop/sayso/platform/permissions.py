"""What macOS must allow. Without it, a call does nothing and says nothing."""

from sayso.errors import SaysoError

_REMEDY = "In System Settings, under Privacy & Security › {}, allow Sayso (or its terminal). Then start it again."


def has_accessibility(*, ask: bool = False) -> bool:
    from sayso.platform.macos import Services

    return bool(Services.AXIsProcessTrustedWithOptions({Services.kAXTrustedCheckOptionPrompt: ask}))


def no_accessibility(aim: str) -> SaysoError:
    message = f"Sayso needs the Accessibility permission to {aim}."
    return SaysoError("no_permission", message, _REMEDY.format("Accessibility"))


def no_screen_recording() -> SaysoError:
    message = "Sayso needs the Screen Recording permission to see the screen."
    return SaysoError("no_permission", message, _REMEDY.format("Screen Recording"))
