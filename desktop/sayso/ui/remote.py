"""How the views reach the app, which lives on another thread."""

from collections.abc import Callable

from sayso.app import App

# `remote(lambda app: app.talking.cancel())` runs that on the app's thread, and returns at once.
Remote = Callable[[Callable[[App], object]], None]
