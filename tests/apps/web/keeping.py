"""Using the score keeper, in a test."""

from pathlib import Path

from ascenseur.apps.web.pages import write_keeper


def opened(phone, url=None):
    page = phone.new_page()
    page.goto(url or write_keeper(Path("keeper")).resolve().as_uri())
    return page


def tap(page, *keys):
    for key in keys:
        page.tap(f'[data-key="{f"key-{key}" if isinstance(key, int) else key}"]', force=True)


def set_up(page, *names, peak=2):
    for seat, name in enumerate(names):
        if not page.locator(f"[data-key=name-{seat}]").count():
            tap(page, "add")
        page.fill(f"[data-key=name-{seat}]", name)
    page.fill("[name=peak]", str(peak))
    tap(page, "start")
    page.wait_for_selector(".pad")


def answer(page, **fields):
    """Fill in the dialog that is open, and confirm it."""
    for name, value in fields.items():
        control = page.locator(f'dialog [name="{name.replace("_", "-")}"]')
        if isinstance(value, bool):
            control.set_checked(value)
        else:
            (control.select_option if isinstance(value, int) else control.fill)(str(value))
    page.tap("dialog .primary")


def change(page, what, **fields):
    tap(page, "tab-more", what)
    answer(page, **fields)


def standings(page):
    tap(page, "tab-standings")
    page.wait_for_selector("main .standings")
    names, totals = (page.locator(f"main .standings {c}").all_inner_texts() for c in (".name", "b"))
    return {name: int(total.replace("−", "-")) for name, total in zip(names, totals, strict=True)}


def exported(page, what="export"):
    tap(page, "tab-more")
    with page.expect_download() as download:
        page.tap(f".menu [data-key={what}]")
    download.value.save_as("exported.json")
    return Path("exported.json")


def open_file(page, path):
    tap(page, "tab-more")
    page.set_input_files("[type=file]", path)
