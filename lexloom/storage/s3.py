"""Amazon S3 and compatible stores. Credentials and the endpoint are found as the AWS CLI does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.utils import S3_RETRYABLE_DOWNLOAD_ERRORS

from lexloom.storage.bucket import CONNECTIONS, StoredObject, fault

_DOWNLOAD_RETRIES = 4


class S3Bucket:
    def __init__(self, name: str) -> None:
        self._name = name
        config = Config(
            max_pool_connections=CONNECTIONS,
            retries={"mode": "standard"},
            # Many compatible stores refuse the newer checksums; manifests hold our own.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with self._request(""):
            self._client = boto3.Session().client("s3", config=config)

    def stat(self, key: str) -> StoredObject:
        with self._request(key):
            head = self._client.head_object(Bucket=self._name, Key=key)
        if "ContentLength" not in head:  # A store that unpacks the object cannot tell its size.
            return next(each for each in self.below(key) if each.key == key)
        return StoredObject(key, head["ContentLength"], head["ETag"])

    def below(self, prefix: str) -> Iterator[StoredObject]:
        for page in self._pages(prefix):
            for each in page.get("Contents", []):
                yield StoredObject(each["Key"], each["Size"], each["ETag"])

    def level(self, prefix: str) -> Iterator[str]:
        for page in self._pages(prefix, Delimiter="/"):
            yield from (each["Key"] for each in page.get("Contents", []))
            yield from (each["Prefix"] for each in page.get("CommonPrefixes", []))

    def get(
        self, key: str, version: str | None = None, start: int = 0, stop: int | None = None
    ) -> bytes:
        options = {"IfMatch": version} if version else {}
        if start or stop:
            options["Range"] = f"bytes={start}-{stop - 1 if stop else ''}"
        with self._request(key):
            # botocore's own retries end once the headers have come.
            for _ in range(_DOWNLOAD_RETRIES):
                body = self._body(key, options)
                with suppress(*S3_RETRYABLE_DOWNLOAD_ERRORS):
                    return bytes(body.read())
            return bytes(self._body(key, options).read())

    def put(self, key: str, data: bytes) -> None:
        with self._request(key):
            self._client.put_object(Bucket=self._name, Key=key, Body=data)

    def put_if(self, key: str, data: bytes, version: str | None) -> str:
        condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
        with self._request(key):
            response = self._client.put_object(Bucket=self._name, Key=key, Body=data, **condition)
        return str(response["ETag"])

    def upload(self, key: str, path: Path) -> None:
        with self._request(key):
            self._client.upload_file(str(path), self._name, key)

    def copy(self, source: str, target: str) -> None:
        with self._request(source):
            self._client.copy({"Bucket": self._name, "Key": source}, self._name, target)

    def delete(self, key: str) -> None:
        # `delete_objects` would send one of the newer checksums, whatever the config says.
        with self._request(key):
            self._client.delete_object(Bucket=self._name, Key=key)

    def _body(self, key: str, options: dict[str, str]) -> Any:
        return self._client.get_object(Bucket=self._name, Key=key, **options)["Body"]

    def _pages(self, prefix: str, **options: str) -> Iterator[Any]:
        with self._request(prefix):
            pages = self._client.get_paginator("list_objects_v2")
            yield from pages.paginate(Bucket=self._name, Prefix=prefix, **options)

    @contextmanager
    def _request(self, key: str) -> Iterator[None]:
        url = f"s3://{self._name}/{key}"
        try:
            yield
        except ClientError as error:
            status = error.response["ResponseMetadata"].get("HTTPStatusCode")
            raise fault(url, status, error.response["Error"].get("Message") or error) from error
        except (BotoCoreError, Boto3Error) as error:
            raise fault(url, None, error) from error
