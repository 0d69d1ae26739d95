"""What every call that users make has in common: keywords that an editor can list, and errors that are ours."""

import functools
import inspect
import os
from annotationlib import Format
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import get_args

from crowdprior.errors import CrowdpriorError, Fault, FileProblem, NoSuchFile, WrongArguments


def public[**Parameters, Returned](function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Mark a call as for users. Wrong arguments, and files that cannot be used, then raise a CrowdpriorError."""
    # Annotations may name pandas, which is not loaded.
    signature = _with_named_keywords(inspect.signature(function, annotation_format=Format.FORWARDREF))

    @functools.wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        _check_arguments(function.__qualname__.removesuffix(".__init__"), signature, args, kwargs)
        try:
            return function(*args, **kwargs)
        except CrowdpriorError:
            raise
        except OSError as error:
            raise _file_problem(error) from error

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def _with_named_keywords(signature: inspect.Signature) -> inspect.Signature:
    """Spell out `**keywords: Unpack[SomeTypedDict]`, so that help() and a notebook's Tab key list each one."""
    parameters = []
    for parameter in signature.parameters.values():
        if parameter.kind != parameter.VAR_KEYWORD:
            parameters.append(parameter)
            continue
        (keywords,) = get_args(parameter.annotation)
        for name in keywords.__annotations__:
            parameters.append(inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None))
    return signature.replace(parameters=parameters)


def _check_arguments(call: str, signature: inspect.Signature, args: tuple, kwargs: dict[str, object]) -> None:
    known = [name for name in signature.parameters if name != "self"]
    for name in kwargs:
        if name not in known:
            alike = get_close_matches(name, known, n=1)
            advice = f"Did you mean {alike[0]}?" if alike else f"The keywords are: {', '.join(known) or 'none'}."
            raise WrongArguments(f"{name}: Unknown field. {advice}", [Fault("Unknown field.", column=name)])
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        raise WrongArguments(f"{call}: {error}. Its help() shows how to call it.") from None


def _file_problem(error: OSError) -> FileProblem:
    name = os.fsdecode(error.filename) if error.filename else "A file"
    if isinstance(error, FileNotFoundError):
        return NoSuchFile(f"{name}: no such file or folder. Check the path, which starts from {Path.cwd()}.")
    return FileProblem(f"{name}: {error.strerror or error}. Check the path, its permissions and the room on its disk.")
