"""What every page must pass in a browser."""

from tests.support import axe_core

SCREENS = [(width, scheme) for width in (390, 1280) for scheme in ("light", "dark")]
LOADED = """async () => {
  const images = [...document.images];
  images.forEach((image) => (image.loading = "eager"));
  await Promise.all(images.map((image) => image.decode()));
  return images.length;
}"""
_SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`))"""


def watch(page, address):
    """Return a list that gathers a page's errors, and its requests to anywhere but `address`."""
    trouble = []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or trouble.append(r.url))
    return trouble


def serious_findings(page):
    """Return axe-core's serious and critical findings on a page as it is now."""
    page.evaluate(axe_core())
    return page.evaluate(_SERIOUS)
