"""Tests of the installed wheel. Most hold the module to the command."""

import json
import pickle
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, get_type_hints

import pytest

import spvasm
from spvasm import interface

ROOT = Path(__file__).parents[3]
EXAMPLES = sorted((ROOT / "spvasm-examples").glob("*.spvasm"))
COMMAND = Path(sysconfig.get_path("scripts")) / "spvasm-opt"

LIBRARY = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"


def command(*args: str | Path) -> bytes:
    return subprocess.run([COMMAND, *args], check=True, stdout=subprocess.PIPE).stdout


def shader(code: str) -> str:
    """One that stores `%y`, which `code` computes from the word `%x` of a buffer, on line 12."""
    return f"""OpCapability Shader  OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %buffer  OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpDecorate %spec SpecId 7
        OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 1
        %void = OpTypeVoid  %main_type = OpTypeFunction %void  %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0  %two = OpConstant %uint 2  %spec = OpSpecConstant %uint 1
        %block = OpTypeStruct %uint  %to_block = OpTypePointer StorageBuffer %block
        %to_uint = OpTypePointer StorageBuffer %uint  %buffer = OpVariable %to_block StorageBuffer
        %main = OpFunction %void None %main_type
        %entry = OpLabel
        %word = OpAccessChain %to_uint %buffer %zero  %x = OpLoad %uint %word
        {code}
        OpStore %word %y  OpReturn  OpFunctionEnd"""


DOUBLED = shader("%y = OpIMul %uint %x %two")


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_functions_give_what_the_command_does(path: Path, tmp_path: Path) -> None:
    text, output = path.read_text(), tmp_path / "output.spv"
    for flags in ["-O", "-Os --strip-debug", "-O0"]:
        command(path, *flags.split(), "-o", output)
        assert spvasm.optimize(text, flags) == output.read_bytes()
    assert spvasm.optimize(path, text=True) == command(path).decode()

    command("as", path, "-o", output)
    assert spvasm.assemble(text) == output.read_bytes()
    assert spvasm.disassemble(output.read_bytes()) == command("dis", output).decode()
    assert spvasm.disassemble(output, names="spirv-dis") == command("dis", "--names=spirv-dis", output).decode()
    assert spvasm.show(text) == command("show", path).decode()
    assert [spvasm.info(path)] == json.loads(command("info", "--json", path))
    spvasm.check(path)


def test_there_are_examples() -> None:
    assert EXAMPLES


def test_the_example_of_the_manual_runs(monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    monkeypatch.chdir(ROOT)
    exec((ROOT / "docs/bindings.md").read_text().split("```python")[1].split("```")[0])
    assert "memory.access-chain" in capsys.readouterr().out


def test_a_module_may_be_text_bytes_or_a_path(tmp_path: Path) -> None:
    binary = spvasm.assemble(DOUBLED)
    (tmp_path / "a.spv").write_bytes(binary)
    forms: list[spvasm.Source] = [DOUBLED, DOUBLED.encode("utf-16"), bytearray(binary), memoryview(binary).cast("I")]
    assert {spvasm.optimize(form, "-O0") for form in [*forms, tmp_path / "a.spv"]} == {binary}
    with pytest.raises(FileNotFoundError):
        spvasm.optimize(tmp_path / "b.spv")
    with pytest.raises(TypeError):
        spvasm.optimize(3)  # type: ignore[call-overload]


def test_flags_may_be_a_line_or_words() -> None:
    module = shader("%y = OpIMul %uint %x %spec")
    expected = spvasm.optimize(module, ["--set-spec-const-default-value", "7:5 "], "-O", text=True)
    assert "OpSpecConstant %uint 5" in expected
    assert spvasm.optimize(module, "--set-spec-const-default-value='7:5 ' -O", text=True) == expected
    with pytest.raises(spvasm.Error, match="did you mean `--strip-debug`") as raised:
        spvasm.optimize(module, "--strip-debg")
    assert raised.value.kind == "flags"


def test_flags_say_how_the_input_is_read() -> None:
    assert spvasm.optimize(LIBRARY, "--target-env=spv1.2")[4:8] == bytes([0, 2, 1, 0])
    large = LIBRARY + "%5000000 = OpTypeVoid"
    assert spvasm.optimize(large, "-O0 --max-id-bound=5000001")
    spvasm.check(large, max_id_bound=5000001)
    with pytest.raises(spvasm.Error):
        spvasm.check(large)


def test_the_environment_overrides_the_header_when_assembling() -> None:
    assert spvasm.assemble("; Version: 1.5\n" + LIBRARY, target_env="vulkan1.1")[4:8] == bytes([0, 3, 1, 0])


def test_an_error_has_its_message_line_and_rule() -> None:
    wrong = shader("%y = OpFMul %uint %x %two")
    with pytest.raises(spvasm.Error) as raised:
        spvasm.check(wrong)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.line, error.rule) == ("check", 12, "operands.types")
    assert error.message.startswith("OpFMul")
    assert "<module>:12:9" in str(error)

    with pytest.raises(spvasm.Error) as raised:
        spvasm.optimize(spvasm.assemble(wrong))
    assert raised.value.line is None
    assert raised.value.messages[0].word

    with pytest.raises(spvasm.Error) as raised:
        spvasm.assemble("OpNop\nOpCapability Shadr")
    assert (raised.value.kind, raised.value.line, raised.value.rule) == ("read", 2, None)


def test_what_is_left_undone_is_a_warning() -> None:
    with pytest.warns(spvasm.OptimizerWarning, match="not optimized") as caught:
        spvasm.optimize(LIBRARY + "!0x1fff0")
    assert caught[0].filename == __file__


def test_check_takes_each_of_its_options() -> None:
    values: dict[object, Any] = {bool: True, int: 100, tuple[int, int]: (32, 8)}
    spvasm.check(DOUBLED, **{name: values[kind] for name, kind in get_type_hints(spvasm.CheckOptions).items()})
    with pytest.raises(spvasm.Error, match="at most 0"):
        spvasm.check(DOUBLED, max_access_chain_indexes=0)
    with pytest.raises(spvasm.Error, match="Linkage"):
        spvasm.check(LIBRARY, target_env="vulkan1.3")
    with pytest.raises(ValueError, match="unknown environment"):
        spvasm.check(DOUBLED, target_env="vulkan9")
    with pytest.raises(TypeError, match="scalar_layout"):
        spvasm.check(DOUBLED, scalar_layout=True)  # type: ignore[call-arg]


def test_link() -> None:
    user, library = (
        f"""{LIBRARY} OpDecorate %scale LinkageAttributes "scale" {linkage}
        %float = OpTypeFloat 32  %pointer = OpTypePointer Private %float  %scale = OpVariable %pointer Private"""
        for linkage in ["Import", "Export"]
    )
    assert spvasm.disassemble(spvasm.link([user, library], create_library=True)).count("OpVariable") == 1
    assert "Import" in spvasm.disassemble(spvasm.link([user], create_library=True, allow_partial_linkage=True))
    with pytest.raises(spvasm.Error, match="scale") as raised:
        spvasm.link([user], create_library=True)
    assert (raised.value.kind, raised.value.messages[0].file) == ("link", "<modules[0]>")
    with pytest.raises(spvasm.Error):
        spvasm.link([])


def test_diff() -> None:
    assert spvasm.diff(DOUBLED, spvasm.assemble(DOUBLED)) == ""
    lines = spvasm.diff(DOUBLED, shader("%y = OpIAdd %uint %x %x"), context=0).splitlines()
    assert [line[0] for line in lines] == list("-+@-+")
    assert "OpIAdd" in lines[-1]


def test_equiv() -> None:
    assert spvasm.equiv(DOUBLED, shader("%y = OpIAdd %uint %x %x"), prove=True).verdict == "proved"
    added, scaled = shader("%y = OpIAdd %uint %x %two"), shader("%y = OpIMul %uint %x %spec")
    different = spvasm.equiv(DOUBLED, added)
    assert not different
    assert different.verdict == "different"
    assert [remark.file for remark in different.remarks] == ["<old>", "<new>"]
    assert spvasm.equiv(DOUBLED, added, buffers={(0, 1): [2]})
    assert spvasm.equiv(DOUBLED, scaled, spec_constants={7: 2})


def test_info_has_the_keys_of_its_types() -> None:
    info = spvasm.info(DOUBLED)
    assert (info["bindings"][0]["binding"], info["spec_constants"][0]["id"]) == (1, 7)
    for value, kind in [
        (info, interface.Info),
        (info["entry_points"][0], interface.EntryPoint),
        (info["bindings"][0], interface.Binding),
        (info["spec_constants"][0], interface.SpecConstant),
        (info["structs"][0], interface.Struct),
        (info["structs"][0]["members"][0], interface.Member),
        (spvasm.info(ROOT / "spvasm-examples/tint.spvasm")["entry_points"][0]["inputs"][0], interface.StageVariable),
    ]:
        assert set(value) == set(get_type_hints(kind))


def test_other_threads_run_during_work() -> None:
    """With switching turned off, this thread gets the interpreter back early only if the worker releases it."""
    chain = "".join(f"%v{n + 1} = OpIMul %uint %v{n} %x\n" for n in range(20_000))
    large = shader(f"%v0 = OpCopyObject %uint %x {chain} %y = OpCopyObject %uint %v20000")
    results: list[bytes] = []
    worker = threading.Thread(target=lambda: results.append(spvasm.optimize(large)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert not results
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(spvasm.optimize, [large] * 2)) == results * 2


def test_the_links_lead_to_the_command(tmp_path: Path) -> None:
    command("install-links", tmp_path)
    done = subprocess.run([tmp_path / "spirv-dis"], input=spvasm.assemble(DOUBLED), stdout=subprocess.PIPE, check=True)
    assert done.stdout.decode() == spvasm.disassemble(spvasm.assemble(DOUBLED), names="spirv-dis")


def test_the_command_has_its_statuses_and_its_version() -> None:
    assert command("--version").decode().split()[:2] == ["spvasm-opt", spvasm.__version__]
    assert subprocess.run([COMMAND, "check"], input=b"OpNothing", capture_output=True).returncode == 1
    assert subprocess.run([sys.executable, "-m", "spvasm", "--no-such-flag"], capture_output=True).returncode == 2
