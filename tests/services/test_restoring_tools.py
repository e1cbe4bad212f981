import json

import pytest

from apibank.core.errors import InputError
from apibank.env.services.service import Connection
from apibank.restoring import bring_back
from apibank.store.old_versions import Kind, list_old_versions
from apibank.store.worlds import add_service, stored_service


def test_replaced_tools_come_back_but_never_with_another_command(db, cli, tmp_path):
    for name in ("get_tide", "get_wind"):
        (tmp_path / "tools.json").write_text(json.dumps([{"name": name, "input_schema": {"type": "object"}}]))
        assert cli("worlds", "add", "harbour", "--tools", "tools.json").status == 0
    [old] = list_old_versions(db, Kind.TOOLS)
    bring_back(db, old, user="ana")
    service, _ = stored_service(db, "harbour")
    assert [tool.name for tool in service.tools] == ["get_tide"]

    add_service(db, "harbour", service, Connection(command=("tides",)), user="ana")
    with pytest.raises(InputError, match="only `apibank worlds add`"):
        bring_back(db, old, user="ana")
