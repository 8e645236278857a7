import csv

from playwright.sync_api import expect

import zoe
from tests.browser.actions import enter, pick, press, settle
from zoe.store.library import own_runs


def upload(page, path):
    page.get_by_role("tabpanel", name="Add your own").locator("input[type=file]").first.set_input_files(path)


def test_upload_a_csv_fix_a_column_audit_it_and_train_on_it(page, tmp_path, tiny_model):
    chats, export = tmp_path / "chats.csv", tmp_path / "My export.csv"
    chats.write_text("Chat;Who;Message\n1;Desk;Hello\n1;Guest;Hi\n")
    with export.open("w", newline="", encoding="utf-8-sig") as file:
        rows = [[e.document, e.question, e.target] for e in zoe.load("demo-qa").examples() if not e.history]
        csv.writer(file, delimiter=";").writerows(
            [["Towns"], [], ["Context", "Question", "What we said"], *rows, ["A."]]
        )

    page.goto("/corpora")
    page.get_by_role("tab", name="Add your own").click()
    upload(page, chats)
    expect(page.get_by_text("a usual English name for an assistant")).to_be_visible()
    pick(page, "Which speakers are assistants?", "Desk")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Desk (assistant): 1, Guest (user): 1")).to_be_visible()

    upload(page, export)  # the first file's choices don't carry over
    expect(page.get_by_text("Which column holds the target?")).to_be_visible()
    pick(page, "Target", "What we said")
    expect(page.get_by_text("unanswerable: 1")).to_be_visible()
    enter(page, "Name", "quac")
    expect(page.get_by_role("alert")).to_contain_text("catalogue name")
    page.get_by_label("Name", exact=True).fill("towns")
    press(page, "Keep this corpus")
    expect(page.locator(".st-key-corpus-towns")).to_be_visible()

    press(page, "Audit it")
    expect(page.get_by_text("Position: strong bias")).to_be_visible()
    page.get_by_text("Details", exact=True).click()
    expect(page.get_by_text("the result is approximate")).to_be_visible()
    press(page, "See if a model learns it")
    expect(page.get_by_role("heading", name="Train")).to_be_visible()
    settle(page)
    enter(page, "Model", tiny_model)
    for method in ("BASE", "ZOE", "auto"):
        page.get_by_text(method, exact=True).first.click()
        settle(page)
    enter(page, "Train size", 16)
    page.get_by_text("Advanced").click()
    enter(page, "Test size", 8)
    press(page, "Launch FT")
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    (run,) = own_runs()
    expect(page.locator(f".st-key-run-{run.id}")).to_contain_text("done")
    assert (run.spec.source.name, run.spec.settings.train_on, len(run.rows("predictions"))) == ("towns", "all", 8)


def test_a_file_without_a_header_and_in_another_code_page(page, tmp_path):
    rows = [f"Zamówienie numer {number} było dziś złe\t{['zła', 'dobra'][number % 2]}\n" for number in range(20)]
    path = tmp_path / "opinie.tsv"
    path.write_text("".join(rows), encoding="cp1250")
    page.goto("/corpora")
    page.get_by_role("tab", name="Add your own").click()
    upload(page, path)
    expect(page.get_by_label("No header")).to_be_checked()
    enter(page, "Encoding", "cp1252")
    expect(page.get_by_text("z³a: 10, dobra: 10")).to_be_visible()
    enter(page, "Encoding", "no such")
    expect(page.get_by_role("alert")).to_contain_text("no such")
    enter(page, "Encoding", "cp1250")
    expect(page.get_by_text("zła: 10, dobra: 10")).to_be_visible()
