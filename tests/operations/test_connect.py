import subprocess
import sys

import boto3
import pytest
from botocore.stub import Stubber

from understudy.cli.deployed import connect
from understudy.cli.main import main
from understudy.storage.aws import clients
from understudy.template.document import Template, document

COMMANDS = ("setup", "owner list", "doctor --json", "proactive show", "usage week", "trace list", "plugin list")


@pytest.fixture(autouse=True)
def _no_account(monkeypatch, tmp_path):
    monkeypatch.setenv("LC_ALL", "C")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
    clients.client.cache_clear()
    yield
    clients.client.cache_clear()


@pytest.fixture
def cloudformation():
    with Stubber(clients.client("cloudformation")) as stubber:
        yield stubber


def described(outputs, parameters):
    stack = {"StackName": "understudy", "CreationTime": "2026-03-02", "StackStatus": "CREATE_IN_PROGRESS"}
    stack["Outputs"] = [{"OutputKey": key, "OutputValue": value} for key, value in outputs.items()]
    stack["Parameters"] = [{"ParameterKey": key, "ParameterValue": str(value)} for key, value in parameters.items()]
    return {"Stacks": [stack]}


def refusal(capsys, command="doctor"):
    with pytest.raises(SystemExit) as stopped:
        main(command.split())
    out, err = capsys.readouterr()
    assert stopped.value.code
    assert out == ""
    [line] = err.splitlines()
    return line


@pytest.mark.parametrize("chosen", [{}, {"ModelProvider": "openai", "Model": "m", "ModelUrl": "https://m.example/v1"}])
def test_the_operator_gets_the_settings_that_the_functions_have(cloudformation, chosen):
    template = Template(chosen)
    parameters = {name: spec["Default"] for name, spec in document()["Parameters"].items()} | chosen
    cloudformation.add_response(
        "describe_stacks", described(template.outputs(), parameters), {"StackName": "understudy"}
    )

    environ = connect("understudy").edges.environ

    functions = template.environment("ChatFunction")
    del functions["UNDERSTUDY_METRICS"]
    assert functions.items() <= environ.items()


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("ValidationError", "There is no stack named understudy in us-east-1"),
        ("AccessDenied", "AWS refused DescribeStacks: AccessDenied"),
        ("ExpiredToken", "Sign in again"),
    ],
)
def test_a_refusal_by_aws_is_one_line(cloudformation, capsys, code, line):
    cloudformation.add_client_error("describe_stacks", code)
    assert line in refusal(capsys)


def test_an_unfinished_stack_is_one_line(cloudformation, capsys):
    cloudformation.add_response("describe_stacks", described({}, {}))
    assert "CREATE_IN_PROGRESS" in refusal(capsys)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_region_is_one_line(monkeypatch, capsys, command):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert "AWS_REGION" in refusal(capsys, command)


def test_no_credentials_is_one_line(monkeypatch, capsys):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "aws configure" in refusal(capsys)


@pytest.mark.parametrize(("name", "value"), [("AWS_PROFILE", "nobody"), ("AWS_REGION", "not a region")])
def test_a_mistyped_profile_or_region_is_one_line(monkeypatch, capsys, name, value):
    monkeypatch.setenv(name, value)
    assert value in refusal(capsys)


def test_a_mistyped_command_is_one_line(capsys):
    assert "--turn" in refusal(capsys, "diagnose")


def test_writing_a_plugin_needs_no_aws():
    code = "import sys; from understudy.cli.main import build; build(['plugin']); sys.exit('boto3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
