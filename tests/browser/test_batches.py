from playwright.sync_api import expect

import zoe
from tests.browser.actions import enter, press, settle
from tests.corpora.batches import export, talks
from tests.corpora.tables import save
from zoe.corpora.kept.batches import batches_of


def test_keep_a_path_add_a_batch_with_a_new_guideline_and_take_it_back(page, tmp_path):
    first, grown = export(tmp_path / "week1.csv", talks(6, 0)), export(tmp_path / "export.csv", talks(10, 0))
    page.goto(f"/corpora?corpus={first}")
    page.get_by_text("Add a batch", exact=True).click()
    press(page, "Keep a copy")
    form = page.locator(".st-key-add-batch")
    enter(page, "Or give its path", save(tmp_path / "reviews.csv", "text,label\nfine,pos\ndull,neg\n"))
    expect(form).to_contain_text("reviews.csv holds labelled texts")
    enter(page, "Or give its path", first)
    expect(form).to_contain_text("Every record is in week1 already")

    form.locator("input[type=file]").first.set_input_files(grown)
    expect(form).to_contain_text("New records: 4. Already there: 6.")
    form.get_by_text("It has a new guideline").click()
    settle(page)
    form.get_by_label("Or paste it").fill("Ask what they want.")
    form.get_by_label("Its label").fill("<b>week</b> *2*")
    press(page, "Add this batch")
    expect(form).to_contain_text("Added the batch <b>week</b> *2* to week1")
    expect(page.locator(".st-key-batches")).to_contain_text("the pasted guideline (changed)")
    batches = batches_of(zoe.load("week1"))
    assert [batch.guideline and batch.guideline.text for batch in batches] == [None, "Ask what they want."]

    press(page, "Take back the last batch")
    press(page, "Take it back")
    expect(page.get_by_text("Take back the last batch")).to_have_count(0)
    expect(form).not_to_contain_text("Added the batch")
    assert zoe.load("week1").source.records == 6
