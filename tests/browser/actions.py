"""What a person does on a page."""

from playwright.sync_api import expect


def settle(page):
    page.wait_for_timeout(400)
    page.wait_for_selector("[data-test-script-state=notRunning]")


def only(control):
    """A control that moves is on the page twice until the page is drawn."""
    expect(control).to_have_count(1)
    return control


def scroll_to(part):
    """Playwright's own way fails if the part is drawn again meanwhile."""
    part.evaluate("part => part.scrollIntoViewIfNeeded()")


def press(page, name):
    only(page.get_by_role("button", name=name, exact=True)).click()


def enter(page, label, value):
    field = only(page.get_by_label(label, exact=True))
    field.fill(str(value))
    field.press("Enter")
    settle(page)


def click_bar(page, chart, trace, bar):
    """With the mouse, since Plotly lays a pane over its bars."""
    plot = page.locator(".js-plotly-plot").nth(chart)
    _click_point(page, plot, plot.locator(".trace.bars").nth(trace).locator(".point path").nth(bar), 1 / 4)


def pick(page, label, option):
    """The list closes if the page scrolls or moves just as it opens."""
    field, choice = page.get_by_label(label, exact=True), page.get_by_role("option", name=option, exact=True)
    scroll_to(field)
    for _ in range(5):
        settle(page)
        if field.get_attribute("aria-expanded") == "true":
            break
        field.click()
    choice.click()
    settle(page)


def click_cell(page, chart, cell):
    """A heatmap's cell, by the invisible marker over it."""
    plot = page.locator(".js-plotly-plot").nth(chart)
    _click_point(page, plot, plot.locator(".scatterlayer .point").nth(cell), 1 / 2)


def _click_point(page, plot, shape, across):
    """A page that is still loading moves, and Plotly ignores a click on a point that it has not hovered over yet."""
    for _ in range(30):
        scroll_to(shape)
        settle(page)
        if box := shape.bounding_box():
            page.mouse.move(box["x"] + box["width"] * across, box["y"] + box["height"] / 2, steps=2)
            settle(page)
            if plot.locator(".hoverlayer > g").count() and shape.bounding_box() == box:
                page.mouse.down()
                page.mouse.up()
                if plot.evaluate("plot => plot.data.some(trace => trace.selectedpoints?.length)"):
                    return
        page.mouse.move(0, 0)
    raise AssertionError("The chart never took the click.")


def open_page(page, title):
    """By the sidebar."""
    page.get_by_test_id("stSidebar").get_by_role("link", name=title, exact=True).click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    settle(page)


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value
