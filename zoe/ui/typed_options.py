"""Where Streamlit loses what was typed: in a picker that takes new options, and in a popover that Escape shuts."""

import streamlit as st

# A picker drops the text unless Enter follows, and a press would then use the old choice. It offers the typed text
# as "Add: …". The sidebar is left out: its corpus changes only when asked.
_CONFIRM = """<span class="zoe-hidden"></span><script>
window.zoeConfirmTyped ??= (event) => {
  const field = document.activeElement;
  if (!field?.matches("[data-testid=stMain] input[role=combobox]")) return;
  const list = document.getElementById(field.getAttribute("aria-controls"));
  const options = [...(list?.querySelectorAll("[role=option]") ?? [])];
  const typed = options.find((option) => option.textContent === `Add: ${field.value}`);
  const picker = field.closest("[data-testid=stElementContainer]");
  const staysInside = picker.contains(event.target) || list?.contains(event.target);
  if (event.type === "keydown" ? event.key === "Tab" : !staysInside) typed?.click();
};
for (const type of ["pointerdown", "keydown"]) addEventListener(type, window.zoeConfirmTyped, true);
window.zoeLeaveField ??= ({ key, target }) => {
  if (key === "Escape" && target.matches("[data-testid=stPopoverBody] :is(textarea, input[type=text])")) target.blur();
};
addEventListener("keydown", window.zoeLeaveField, true);
</script>"""
# Where `a2.csv` replaces the choice `a.csv`, it keeps only the `2`. It cuts just once, so the text is put back.
_KEEP_WHOLE = """<span class="zoe-hidden"></span><script>
window.zoeNoteTyped ??= ({ target: field, type, isTrusted }) => {
  if (!isTrusted || !field.matches?.("[data-testid=stSelectbox] input")) return;
  if (type === "focusout") field.isReplaced = false;
  if (type === "beforeinput") field.isReplaced ||= field.selectionEnd - field.selectionStart === field.value.length;
  if (type === "input") field.typed = { text: field.value, caret: field.selectionStart };
};
for (const type of ["beforeinput", "input", "focusout"]) addEventListener(type, window.zoeNoteTyped, true);
window.zoeKeepWhole ??= ({ target: field, isTrusted, isComposing }) => {
  if (!isTrusted || isComposing || !field.isReplaced || field.value === field.typed.text) return;
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, field.typed.text);
  field.setSelectionRange(field.typed.caret, field.typed.caret);
  field.dispatchEvent(new Event("input", { bubbles: true }));
};
addEventListener("input", window.zoeKeepWhole);
</script>"""


def keep_typed_options() -> None:
    st.html(_CONFIRM + _KEEP_WHOLE, unsafe_allow_javascript=True)
