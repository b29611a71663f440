from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import import_extra
from . import options as o
from .output import check_writable


@o.with_rule_flags
def command(
    bots: Annotated[
        list[str] | None, Argument(metavar="[BOT]...", help="Your own bots, to offer as opponents.")
    ] = None,
    port: Annotated[int, Option(help="The port to serve on. 0 takes any that is free.")] = 8152,
    lan: Annotated[
        bool, Option("--lan", help="Let friends' phones on this network in, by a QR code.")
    ] = False,
    browser: Annotated[bool, Option(help="Open the table in a browser.")] = True,
    seed: Annotated[int | None, Option(help="Fixes the deals of the next new game.")] = None,
    save: Annotated[Path, Option(metavar="FILE", help="Where the game is kept.")] = Path(
        "ascenseur-web.json"
    ),
    new: Annotated[bool, Option("--new", help="Set a saved game aside.")] = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Play with friends and bots in a browser.

    House rules given here fill in the page's form.
    """
    for module in ("fastapi", "uvicorn", "segno"):
        import_extra(module, "web")
    from ..engine.seeds import checked_seed
    from ..table.earlier_games import put_away
    from ..table.saves import held
    from ..terminal.consent import ask_to_run
    from ..web.hosts import Hosts
    from ..web.server import listening, serve
    from ..web.session import Session

    check_writable(save)
    seed = None if seed is None else checked_seed(seed)
    with listening(port, lan) as listener, held(save):
        if new and (kept := put_away(save)):
            print(f"The earlier game is kept as {kept}.")
        hosts = Hosts(save) if lan else None
        with closing(Session(save, bots or (), rules, seed, move_timeout, ask_to_run)) as session:
            session.warm_up()
            serve(session, listener, hosts, opens_browser=browser)
