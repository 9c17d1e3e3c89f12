"""Google Cloud Storage, with application default credentials or STORAGE_EMULATOR_HOST."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from google.api_core.exceptions import GoogleAPIError
from google.auth.exceptions import GoogleAuthError
from google.cloud.storage import Client
from google.cloud.storage.exceptions import DataCorruption

from lexloom.storage.bucket import StoredObject, fault


class GcsBucket:
    def __init__(self, name: str) -> None:
        self._name = name
        with self._request(""):
            self._bucket = Client(project=None).bucket(name)

    def stat(self, key: str) -> StoredObject:
        blob = self._bucket.blob(key)
        with self._request(key):
            blob.reload()
        return StoredObject(key, blob.size, str(blob.generation))

    def below(self, prefix: str) -> Iterator[StoredObject]:
        with self._request(prefix):
            for blob in self._bucket.list_blobs(prefix=prefix):
                yield StoredObject(blob.name, blob.size, str(blob.generation))

    def level(self, prefix: str) -> Iterator[str]:
        with self._request(prefix):
            blobs = self._bucket.list_blobs(prefix=prefix, delimiter="/")
            yield from (blob.name for blob in blobs)
            yield from blobs.prefixes

    def get(
        self, key: str, version: str | None = None, start: int = 0, stop: int | None = None
    ) -> bytes:
        with self._request(key):
            return self._bucket.blob(key).download_as_bytes(
                start=start if start or stop else None,
                end=stop - 1 if stop else None,
                raw_download=True,
                if_generation_match=int(version) if version else None,
            )

    def put(self, key: str, data: bytes) -> None:
        with self._request(key):
            self._bucket.blob(key).upload_from_string(data, "application/octet-stream")

    def put_if(self, key: str, data: bytes, version: str | None) -> str:
        blob = self._bucket.blob(key)
        with self._request(key):
            blob.upload_from_string(data, if_generation_match=int(version or 0))
        return str(blob.generation)

    def upload(self, key: str, path: Path) -> None:
        with self._request(key):
            self._bucket.blob(key).upload_from_filename(str(path))

    def copy(self, source: str, target: str) -> None:
        original, copy = self._bucket.blob(source), self._bucket.blob(target)
        with self._request(source):
            token, *_ = copy.rewrite(original)
            while token:
                token, *_ = copy.rewrite(original, token)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._request(key):
            self._bucket.delete_blob(key)

    @contextmanager
    def _request(self, key: str) -> Iterator[None]:
        try:
            yield
        except (GoogleAPIError, GoogleAuthError, DataCorruption) as error:
            raise fault(f"gs://{self._name}/{key}", getattr(error, "code", None), error) from error
