"""What a person can see of a page, in a test."""

_IS_ON_TOP = """(element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


def is_in_sight(locator):
    """Whether the middle of an element is on the screen, with nothing over it."""
    return locator.evaluate(_IS_ON_TOP)
