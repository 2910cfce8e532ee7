"""Running a blind test in the browser."""

from peritus.options import Options, described


class ServeOptions(Options):
    host: str = described("127.0.0.1", "The address to listen on. 0.0.0.0 lets other machines connect.")
    port: int = described(8000, "The port to listen on. 0 finds a free one.")
    url: str | None = described(
        None, "The address that examiners use behind a proxy, such as https://tests.example.org"
    )
    new_secret: bool = described(False, "Give the organiser's page a new address.")
