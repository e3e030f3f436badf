"""An owner's objects in S3."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from understudy.storage.objects import ObjectChanged, Stored

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


class S3Objects:
    """The role needs s3:ListBucket too: without it S3 answers 403 for a missing key, which is raised as it is."""

    def __init__(self, client: "S3Client", bucket: str, owner: int, kms_key: str) -> None:
        self._client, self._bucket, self._owner, self._kms_key = client, bucket, owner, kms_key

    def read(self, name: str, unless: str | None = None) -> Stored | None:
        condition: dict[str, Any] = {"IfNoneMatch": unless} if unless else {}
        try:
            answer = self._client.get_object(**self._address(name), **condition)
        except self._client.exceptions.ClientError as error:
            if unless and _code(error) in ("304", "NotModified"):
                return Stored(unless, None)
            if _code(error) == "NoSuchKey":
                return None
            raise
        return Stored(answer["ETag"], answer["Body"].read())

    def write(self, name: str, chunks: Iterable[bytes], etag: str | None) -> str:
        condition: dict[str, Any] = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        try:
            return self._client.put_object(
                **self._address(name),
                **condition,
                Body=b"".join(chunks),
                ServerSideEncryption="aws:kms",
                SSEKMSKeyId=self._kms_key,
            )["ETag"]
        except self._client.exceptions.ClientError as error:
            # 412: changed since it was read. 409: being changed now. 404: deleted since.
            if _code(error) in ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"):
                raise ObjectChanged(name) from error
            raise

    def delete(self, name: str) -> bool:
        # A listing needs no key, so an object that can no longer be decrypted can still be erased.
        address = self._address(name)
        existed = self._client.list_objects_v2(Bucket=self._bucket, Prefix=address["Key"])["KeyCount"] > 0
        self._client.delete_object(**address)
        return existed

    def _address(self, name: str) -> dict[str, Any]:
        return {"Bucket": self._bucket, "Key": f"owners/{self._owner}/{name}"}


def _code(error: Any) -> str:
    return str(error.response.get("Error", {}).get("Code"))


@lru_cache(maxsize=4)
def objects_of(client: "S3Client", bucket: str, owner: int, kms_key: str) -> S3Objects:
    """The same instance for the same owner, so that what was parsed from it can be kept between invocations."""
    return S3Objects(client, bucket, owner, kms_key)
