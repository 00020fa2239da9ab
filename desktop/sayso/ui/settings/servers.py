"""The MCP servers, and how each is doing."""

from sayso.mcp_file import mcp_path
from sayso.mcp_servers import ServerState
from sayso.ui.controls import Switch, line_edit
from sayso.ui.form import Form, Note, Row
from sayso.ui.glyphs import Glyph
from sayso.ui.pane import confirm
from sayso.ui.remote import Remote
from sayso.ui.settings.general import open_file
from sayso.ui.widgets import button, column, row

_GLYPHS = {
    "running": ("done", "good"),
    "failed": ("failed", "bad"),
    "starting": ("waiting", "quiet"),
    "off": ("plug", "quiet"),
}


class Servers(Form):
    def __init__(self, remote: Remote) -> None:
        super().__init__(
            remote, "MCP servers", "They give the model more tools. Each tool asks before it runs, until you allow it."
        )
        self._states: list[ServerState] | None = None
        self._list = self.group("")
        self._name, self._line = (
            line_edit("Name", "Server name"),
            line_edit("npx -y PACKAGE, or an address", "Command or address"),
        )
        self._name.setFixedWidth(130)
        self._line.returnPressed.connect(self._add)
        self._note = Note("A command may begin with variables, such as `TOKEN=${MY_TOKEN}`.")
        fields = row(self._name, self._line, button("Add", self._add, "main", "server"))
        self.group("Add a server", column(fields, self._note, margins=(14, 12, 12, 12)))
        edit = button("Open", lambda: open_file(mcp_path()), "plain", "mcp.json")
        reload = button("Reload", lambda: self.act(lambda app: app.servers.reload()), "plain", "mcp.json")
        self.group(
            "", Row("mcp.json", "In Claude Desktop’s format. Reload also retries those that failed.", edit, reload)
        )

    def refresh(self) -> None:
        self.fetch(lambda app: app.servers.states(), self._fill)
        self.fetch(lambda app: app.servers.settled(), self._fill)

    def _fill(self, states: list[ServerState]) -> None:
        if states != self._states:
            self._states = states
            self._list.fill([*map(self._row, states)] or [Row("No servers yet", "")])

    def _row(self, server: ServerState) -> Row:
        def remove() -> None:
            detail = "Its entry goes, with all that it was always allowed."
            confirm(
                self,
                f"Remove {server.name}?",
                detail,
                "Remove",
                lambda: self.act(lambda app: app.servers.remove(server.name)),
            )

        switch = Switch(lambda on: self.act(lambda app: app.servers.enable(server.name, on)))
        switch.setChecked(server.state != "off")
        controls = button("Remove", remove, about=server.name), switch
        return Row(server.name, server.text, *controls, lead=Glyph(*_GLYPHS[server.state]), is_foreign=True)

    def _add(self) -> None:
        def added(_: None) -> None:
            self._name.clear()
            self._line.clear()
            self._note.say("")
            self.refresh()

        name, line = self._name.text(), self._line.text()
        self.remote.fetch(lambda app: app.servers.add(name, line), added, self._note.complain)
