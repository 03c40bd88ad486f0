"""What axe finds on a page: wide and light, and then narrow and dark."""

from axe_playwright_python.sync_playwright import Axe

PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
SERIOUS = """async (options) => {
  // A colour that is still fading to the other scheme's would be judged halfway.
  for (const fade of document.getAnimations()) if (fade instanceof CSSTransition) fade.finish();
  const {violations} = await axe.run({...options, resultTypes: ["violations"], preload: false});
  return violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].failureSummary}`);
}"""


def faults_of(page, **options):
    page.evaluate(Axe().axe_script)
    page.set_viewport_size(DESK)
    page.emulate_media(color_scheme="light")
    faults = page.evaluate(SERIOUS, options)
    # The rest of the rules do not depend on colour or width.
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    varying = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
    faults += [f"dark: {fault}" for fault in page.evaluate(SERIOUS, {"runOnly": varying})]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("wider than a phone")
    page.set_viewport_size(DESK)
    return faults
