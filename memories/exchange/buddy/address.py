from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

# Ours to read; any other parameter is the driver's. The first three mean the same.
TABLE_PARAMETERS = ("table", "collection", "prefix")
OUR_PARAMETERS = (*TABLE_PARAMETERS, "schema")


@dataclass(frozen=True)
class Address:
    """A store's URL, split into what the driver connects to and where in it Buddy's rows are."""

    url: str
    scheme: str
    host: str
    path: str
    tables: tuple[str, ...]
    schema: str
    password: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        parts = urlsplit(url)
        query = parse_qsl(parts.query)
        scheme = parts.scheme
        if not scheme.startswith("mongodb"):
            scheme = scheme.partition("+")[0]  # Buddy's users have SQLAlchemy's postgresql+psycopg.
        theirs = urlencode([pair for pair in query if pair[0] not in OUR_PARAMETERS])
        return cls(
            url=f"{scheme}://{parts.netloc}{parts.path}{'?' if theirs else ''}{theirs}",
            scheme=scheme,
            host=parts.netloc.rpartition("@")[2],
            path=unquote(parts.path.removeprefix("/")),
            tables=tuple(value for name, value in query if name in TABLE_PARAMETERS),
            schema=dict(query).get("schema", "ai"),
            password=parts.password or dict(query).get("password", ""),
        )

    def table(self, default: str = "memory") -> str:
        return self.tables[0] if self.tables else default
