"""The SDK's client, with the few routes that it has no public method for.

This is the only module that touches anything private in the SDK. tests/sdk checks it against the oldest
and the newest release that we allow.
"""

from collections.abc import Mapping
from typing import Any

import httpx

# `LabelStudio` has the same methods, but loads pandas: 0.7 s and 55 MB in each process.
from label_studio_sdk.base_client import LabelStudioBase


class Sdk(LabelStudioBase):  # type: ignore[misc]
    def __init__(self, url: str, api_key: str, http: httpx.Client) -> None:
        # Without the slash, 2.1.2 drops the address's last part when it refreshes a personal access token.
        # Its own retries would repeat a create whose reply was lost.
        super().__init__(base_url=f"{url}/", api_key=api_key, httpx_client=http, max_retries=0)

    def auth_headers(self) -> dict[str, str]:
        return dict(self._client_wrapper.get_headers())

    def list_columns(self, project: int) -> Any:
        return self._route("GET", "api/dm/columns/", params={"project": project})

    def recount_columns(self, project: int) -> Any:
        return self._route("POST", f"api/projects/{project}/summary/reset/", json={})

    def set_data_column(self, project: int, name: str, value_type: str, values: Mapping[int, Any]) -> Any:
        """`tasks.set_data_column` does this from 2.1.6 on, but Label Studio 1.23.2 pins 2.1.2."""
        by_task = {str(task): value for task, value in values.items()}
        body = {"column_name": name, "value_type": value_type, "values": by_task}
        return self._route("POST", f"api/projects/{project}/tasks/data-column/", json=body)

    def list_backends(self, project: int) -> Any:
        """`ml.list` would make the server call each backend first."""
        query = {"extended": True, "include_live_models": True}
        return self._route("GET", f"api/projects/{project}/model-versions/", params=query)

    def list_label_links(self, project: int, page: int) -> Any:
        query = {"project": project, "expand": "label", "page": page}
        return self._route("GET", "api/label_links/", params=query)

    def delete_label(self, id: int) -> Any:
        return self._route("DELETE", f"api/labels/{id}/")

    def _route(self, method: str, path: str, **parts: Any) -> Any:
        return self._client_wrapper.httpx_client.request(path, method=method, **parts)
