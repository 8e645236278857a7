"""Streamlit drops what was typed in a picker that is left without Enter, and in a popover that Escape shuts."""

import streamlit as st

# Streamlit offers the typed text as "Add: …". The sidebar is left out: its corpus changes only when asked.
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


def confirm_on_leaving() -> None:
    st.html(_CONFIRM, unsafe_allow_javascript=True)
