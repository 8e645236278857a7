"""What a person does on a page."""


def settle(page):
    page.wait_for_timeout(400)
    page.wait_for_selector("[data-test-script-state=notRunning]")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, label, value):
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")
    settle(page)


def click_bar(page, chart, trace, bar):
    """With the mouse, since Plotly lays a pane over its bars."""
    shape = page.locator(".stPlotlyChart").nth(chart).locator(".trace.bars").nth(trace).locator(".point path").nth(bar)
    shape.scroll_into_view_if_needed()
    settle(page)
    box = shape.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2, delay=50)


def pick(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def click_cell(page, chart, cell):
    """A heatmap's cell, by the invisible marker over it."""
    marker = page.locator(".stPlotlyChart").nth(chart).locator(".scatterlayer .point").nth(cell)
    marker.scroll_into_view_if_needed()
    settle(page)
    box = marker.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
