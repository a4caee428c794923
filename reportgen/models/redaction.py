"""Keep secrets and paths out of the parameters and messages that a report records."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

from reportgen.inputs.files import is_absolute

HIDDEN = "(hidden)"

# These are matched against a name in snake case.
_SECRET_NAME = re.compile(
    r"""(^|_)(secrets?|credentials?|creds|authorization|cookies?|bearer)(_|$)
    | pass(word|wd|phrase) | (api|access|secret|private)_?key | (api|access|auth)token | clientsecret
    | (^|_)(key|token|auth|pwd|pass|pat|dsn|sig|signature|connection_string|user_?name)(_id|_value|_?\d+)?$""",
    re.VERBOSE,
)
_INNOCENT_NAME = re.compile(
    r"""(^|_)((pad|unk|bos|eos|sep|cls|mask|oov|start|end|stop|per)_token
    | (sort|group|join|primary|foreign|cache|label|target|text|feature|column)_key
    | (single|one|two|first|second|forward|backward|low|high|band)_pass)$""",
    re.VERBOSE,
)
_NAME_BEFORE_VALUE = re.compile(r"""(?<![\w-])(?:(--[\w-]+)\s+|([\w-]+)['"]?\s*[=:]\s*)""")
_KNOWN_SECRET = re.compile(
    r"\b(?:Bearer\s+[\w.~+/=-]{8,}|(?:sk-|gh[opsu]_|github_pat_|glpat-|hf_|xox[abp]-|AKIA|eyJ)[\w.-]{16,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*"
)

_URL = re.compile(r"""(?<![\w+.-])(?P<scheme>[A-Za-z][\w+.-]*://)(?:\S*@)?(?P<place>[^\s'"?#]*)(?:[?#][^\s'"]*)?""")
_LOCAL_SCHEME = re.compile(r"(?<![\w+.-])(?:file:(?://[^\s/]*)?|[a-z][\w+.-]*:/{2,})(?=/)", re.IGNORECASE)
_LOGIN = re.compile(r"(?<![\w.-])[\w.-]+:[^\s/:@]+@(?=[A-Za-z])")  # user:password@host, with no scheme
_PATH = re.compile(
    r"""(?: (?<![^\s'"`=:,;|(\[{<>@]) | (?<=-[A-Z]) )  # after a delimiter, or an option such as -I
    (?: (?: / | (?<!:)/+ ) (?=[\w.][\w .@+-]*/)        # a root before a folder, but not the slashes of a URL
      | [A-Za-z]:[\\/]+                                # a drive
      | \\{2,}(?:\?\\+)?[\w.$:-]{2,}\\+                # a network share
      | ~[\w.-]*[\\/]                                  # a home folder
      | (?:\.\.[\\/]){2,} )                            # a long way up
    (?: [^\s'"\\/]+ (?:[ '][^\s'"\\/]+)* [\\/]+ )*     # folders, whose names may hold spaces
    [^\s'"\\/]*""",
    re.VERBOSE,
)


def is_secret_name(name: str) -> bool:
    """Whether a parameter of this name holds a secret: `apiKey` and `hf_token` do, `token_pattern` does not."""
    snake_case = re.sub(r"(?<=[a-z\d])(?=[A-Z])|\W", "_", name).lower()
    return bool(_SECRET_NAME.search(snake_case)) and not _INNOCENT_NAME.search(snake_case)


def public_value(text: str) -> str:
    """Return a parameter's text as a report may show it. If it is a path, its last name alone."""
    text = _LOCAL_SCHEME.sub("", text)
    return public_text(_last_name(text) if is_absolute(text) and len(text) > 1 else text)


def public_text(text: str, secrets: Iterable[str] = ()) -> str:
    """Return the text without these secrets or any it names, with paths cut to their last name and URLs made bare."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text)
    text = _URL.sub(r"\g<scheme>\g<place>", _LOCAL_SCHEME.sub("", text))
    text = _up_to_named_secret(_KNOWN_SECRET.sub(HIDDEN, _LOGIN.sub("", text)))
    return _PATH.sub(lambda path: _last_name(path[0]), text)


def _up_to_named_secret(text: str) -> str:
    """Nothing says where the value after `password=` ends, so all that follows goes."""
    for match in _NAME_BEFORE_VALUE.finditer(text):
        if is_secret_name(match[1] or match[2]):
            return text[: match.end()] + HIDDEN
    return text


def _last_name(written: str) -> str:
    """The last name of a home folder is its user's, so that one becomes a tilde."""
    path = PureWindowsPath(written)
    is_home = path.parent.name.lower() in ("home", "users") or (written.startswith("~") and len(path.parts) == 1)
    return "~" if is_home else path.name
