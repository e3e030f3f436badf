import stat
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from botocore.exceptions import ClientError
from botocore.stub import Stubber
from moto import mock_aws

from tests.portrait.kit import REDIS, Died, Memory, opened, said
from understudy.errors import UserError
from understudy.portrait.core import Portrait
from understudy.storage.aws.objects import S3Objects
from understudy.storage.objects import Cached, FolderObjects, ObjectChanged


@pytest.fixture
def s3():
    with mock_aws():
        client = boto3.client("s3")
        client.create_bucket(Bucket="portraits")
        yield client


@pytest.fixture(params=["folder", "s3", "memory"])
def objects(request, tmp_path):
    if request.param == "s3":
        return S3Objects(request.getfixturevalue("s3"), "portraits", 1001, "key-1")
    return FolderObjects(tmp_path / "portrait") if request.param == "folder" else Memory()


def test_a_write_needs_the_etag_that_is_there(objects):
    assert objects.read("a") is None
    assert not objects.delete("a")
    first = objects.write("a", [b"o", b"ne"], None)
    assert objects.read("a").body == b"one"
    assert objects.read("a", unless=first).body is None
    second = objects.write("a", [b"two"], first)
    for stale in (None, first):
        with pytest.raises(ObjectChanged):
            objects.write("a", [b"lost"], stale)
    assert objects.read("a", unless=first).body == b"two"
    assert objects.delete("a")
    with pytest.raises(ObjectChanged):
        objects.write("a", [b"back"], second)
    assert objects.read("a", unless=second) is None


def test_an_unchanged_object_is_parsed_once():
    objects, parsed = Memory(), []
    cached = Cached(objects, "a", "", lambda body: parsed.append(body) or body.decode(), lambda text: [text.encode()])
    objects.put("a", b"one")
    assert cached.load().value == cached.load().value == "one"
    objects.put("a", b"two")
    assert cached.load().value == "two"
    assert parsed == [b"one", b"two"]


def test_s3_holds_two_encrypted_keys_for_an_owner(s3):
    portrait = opened(S3Objects(s3, "portraits", 1001, "key-1"))
    portrait.observe([said(REDIS)])
    keys = [entry["Key"] for entry in s3.list_objects_v2(Bucket="portraits")["Contents"]]
    assert keys == ["owners/1001/decisions.jsonl", "owners/1001/style.json"]
    for head in (s3.head_object(Bucket="portraits", Key=key) for key in keys):
        assert (head["ServerSideEncryption"], head["SSEKMSKeyId"]) == ("aws:kms", "key-1")
    assert opened(S3Objects(s3, "portraits", 100, "key-1")).style().messages == 0
    portrait.forget_all()
    assert s3.list_objects_v2(Bucket="portraits")["KeyCount"] == 0


def test_s3_tells_a_race_from_a_refusal(s3):
    objects = S3Objects(s3, "portraits", 1001, "key-1")
    with Stubber(s3) as stub:
        stub.add_client_error("put_object", "ConditionalRequestConflict", http_status_code=409)
        stub.add_client_error("get_object", "AccessDenied", http_status_code=403)
        with pytest.raises(ObjectChanged):
            objects.write("a", [b""], "etag")
        with pytest.raises(ClientError):
            objects.read("a")


def test_the_folder_is_private_and_holds_two_files(tmp_path):
    folder = tmp_path / "portrait"
    folder.mkdir(mode=0o755)
    opened(FolderObjects(folder)).observe([said("hello")])
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}
    assert modes == {"portrait": 0o700, "style.json": 0o600, "decisions.jsonl": 0o600}


def test_a_write_that_fails_halfway_leaves_the_old_file_alone(tmp_path):
    def half():
        yield b"new"
        raise Died

    objects = FolderObjects(tmp_path)
    etag = objects.write("a", [b"old"], None)
    with pytest.raises(Died):
        objects.write("a", half(), etag)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_forgetting_clears_what_a_killed_writer_left(tmp_path):
    (tmp_path / ".unfinished").write_text(REDIS)
    opened(FolderObjects(tmp_path)).forget_all()
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_folders_place_is_explained(tmp_path):
    (tmp_path / "portrait").touch()
    with pytest.raises(UserError, match="Not a directory"):
        opened(FolderObjects(tmp_path / "portrait")).style()


def test_racing_writers_on_one_folder_lose_and_double_nothing(tmp_path):
    turns = [said(REDIS, session=f"s{number % 3}", hour=number) for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda turn: Portrait(FolderObjects(tmp_path)).observe([turn]), turns * 2))
    portrait = opened(FolderObjects(tmp_path))
    assert portrait.style().messages == len(portrait.decisions(superseded=True)) == 12
