"""The XDG desktop portals, through which a Wayland app asks for what it may not simply take."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, Properties, message_bus, new_method_call
from jeepney.io.asyncio import open_dbus_router
from jeepney.io.common import RouterClosed
from jeepney.wrappers import unwrap_msg

from sayso.platform.launcher import APP_ID
from sayso.platform.launcher_linux import LinuxLauncher

_NAME, _PATH = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
_TIMEOUT_S = 10  # The portal may have to start first.


class PortalError(Exception):
    """There is no such portal, or it failed."""


class Declined(PortalError):
    """The user said no in the portal's dialog."""


class Portal:
    """One of them, such as `Screenshot`. Its sessions end with the connection."""

    def __init__(self, router: Any, name: str) -> None:
        self._router = router
        self._address = DBusAddress(_PATH, _NAME, f"org.freedesktop.portal.{name}")

    async def check(self) -> None:
        await self._send(Properties(self._address).get("version"))

    async def introduce(self) -> None:
        """So that the desktop's dialogs name Sayso, and remember the answer. It must come before any other call."""
        with suppress(PortalError, OSError):  # Older portals have no registry, and need none.
            LinuxLauncher().introduce()
            registry = DBusAddress(_PATH, _NAME, "org.freedesktop.host.portal.Registry")
            await self._send(new_method_call(registry, "Register", "sa{sv}", (APP_ID, {})))

    async def call(self, method: str, signature: str, *arguments: object) -> Any:
        return await self._send(new_method_call(self._address, method, signature, arguments))

    async def ask(self, method: str, signature: str, *arguments: object, **options: tuple[str, Any]) -> dict[str, Any]:
        """A call whose answer comes later, perhaps from the user. `signature` leaves the options out."""
        token = f"sayso{secrets.token_hex(8)}"
        path = f"{_PATH}/request/{self._router.unique_name[1:].replace('.', '_')}/{token}"
        async with self._signals(interface="org.freedesktop.portal.Request", member="Response", path=path) as answers:
            await self.call(method, f"{signature}a{{sv}}", *arguments, options | {"handle_token": ("s", token)})
            status, results = (await answers.get()).body
        if status:
            raise Declined if status == 1 else PortalError(f"{method} failed")
        return {name: value for name, (_, value) in results.items()}

    async def create_session(self) -> str:
        return str((await self.ask("CreateSession", "", session_handle_token=("s", "sayso")))["session_handle"])

    def signals(self) -> Any:
        """Entered, it gives a queue of this portal's signals."""
        return self._signals(interface=self._address.interface, path=_PATH)

    def restarts(self) -> Any:
        """Entered, it gives a queue with an item for each time that the portal comes or goes."""
        rule = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
        rule.add_arg_condition(0, _NAME)
        return self._matching(rule)

    @asynccontextmanager
    async def _signals(self, **fields: str) -> AsyncIterator[Any]:
        # By the portal's own address on the bus, since any program may send a signal that looks like one of its.
        (sender,) = await self._send(message_bus.GetNameOwner(_NAME))
        async with self._matching(MatchRule(type="signal", sender=sender, **fields)) as queue:
            yield queue

    @asynccontextmanager
    async def _matching(self, rule: Any) -> AsyncIterator[Any]:
        with self._router.filter(rule, queue=asyncio.Queue()) as queue:
            await self._send(message_bus.AddMatch(rule))
            yield queue

    async def _send(self, message: Any) -> Any:
        with _wrapped():
            return unwrap_msg(await asyncio.wait_for(self._router.send_and_get_reply(message), _TIMEOUT_S))


@asynccontextmanager
async def open_portal(name: str, *, only_to_look: bool = False) -> AsyncIterator[Portal]:
    async with AsyncExitStack() as stack:
        with _wrapped():
            portal = Portal(await stack.enter_async_context(open_dbus_router()), name)
        if not only_to_look:
            await portal.introduce()
        await portal.check()
        yield portal


async def has_portal(name: str) -> bool:
    with suppress(PortalError):
        async with open_portal(name, only_to_look=True):
            return True
    return False


@contextmanager
def _wrapped() -> Iterator[None]:
    try:
        yield
    except (DBusErrorResponse, RouterClosed, KeyError, OSError, RuntimeError, EOFError) as error:
        raise PortalError(str(error)) from error
