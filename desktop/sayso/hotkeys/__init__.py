"""Global hotkeys."""
