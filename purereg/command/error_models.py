"""How is a model of the errors typed in a shell?

As in Python, but since quotes within quotes are a nuisance there, an argument that is no Python
literal is taken as text. Nothing is evaluated.

>>> model = read_model("correlation", "ar1(year, group=site/plot)")
>>> model.time, model.group
('year', 'site/plot')
"""

import ast
import inspect
import re
from typing import Any

import purereg as pr

MODELS = {
    "correlation": ("AR1", "ARMA", "CompSymm", "Spatial"),
    "variance": ("VarIdent", "VarPower", "VarExp", "VarConstPower"),
}
CALL = r"\s*(?:pr\.)?(?P<name>\w+)\s*(?:\((?P<arguments>.*)\))?\s*"
KEYWORD = r"(?:\s*(?P<keyword>\w+)\s*=(?!=))?(?P<value>.*)"
TOKEN = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|."""


def read_model(option: str, text: str, **more: str) -> Any:
    """The model that `--correlation` or `--variance` names, with `more` keyword arguments."""
    call = re.fullmatch(CALL, text, re.DOTALL)
    names = {name.lower(): name for name in MODELS[option]}
    if call is None or call["name"].lower() not in names:
        raise pr.PureregError(
            f"--{option} takes one of {', '.join(MODELS[option])}, with any arguments in "
            f"brackets, not {text!r}"
        )
    name = names[call["name"].lower()]
    arguments = [
        re.split(KEYWORD, part, maxsplit=1, flags=re.DOTALL)[1:3]
        for part in split(call["arguments"] or "")
    ]
    by_position = [read_value(value) for keyword, value in arguments if keyword is None]
    by_name = [(keyword, read_value(value)) for keyword, value in arguments if keyword is not None]
    by_name += more.items()
    model, keywords = getattr(pr, name), [keyword for keyword, _ in by_name]
    signature = inspect.signature(model)
    try:
        if repeated := [keyword for keyword in keywords if keywords.count(keyword) > 1]:
            raise TypeError(f"multiple values for argument {repeated[0]!r}")
        signature.bind(*by_position, **dict(by_name))
    except TypeError as error:
        usage = f"{name}({', '.join(signature.parameters)})"
        raise pr.PureregError(f"--{option} {usage}: {error}") from None
    return model(*by_position, **dict(by_name))


def write_model(model: object) -> str:
    """The text from which `read_model` makes this model again."""
    call = ast.parse(repr(model), mode="eval").body
    assert isinstance(call, ast.Call)
    arguments = [write_value(ast.literal_eval(node)) for node in call.args]
    arguments += [f"{k.arg}={write_value(ast.literal_eval(k.value))}" for k in call.keywords]
    return type(model).__name__ + (f"({', '.join(arguments)})" if arguments else "")


def split(arguments: str) -> list[str]:
    """The parts between the commas that are outside all quotes and brackets.

    >>> split("pmax(x, 1),'a, b'")
    ['pmax(x, 1)', "'a, b'"]
    """
    parts, depth = [""], 0
    for token in re.findall(TOKEN, arguments, re.DOTALL):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:  # as in VarIdent(g) * VarPower(x)
            raise pr.PureregError("an option takes one model; to multiply two, repeat --variance")
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts if parts[-1].strip() else parts[:-1]


def read_value(text: str) -> object:
    text = text.strip()
    if text.lower() in ("true", "false"):  # as R and JSON spell them, too
        return text.lower() == "true"
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return text


def write_value(value: object) -> str:
    is_plain = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w./:]*", value)
    return str(value) if is_plain and read_value(str(value)) == value else repr(value)
