// The pages work without this. It adds the keys, and stops a ruling from being sent twice.
"use strict";

let isSending = false;

addEventListener("keydown", event => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping || isSending || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // With a Chinese input method on, a key may have no letter, but it still has its place.
  const key = event.key === "Process" ? event.code.replace("Key", "") : event.key;
  const control = [...document.querySelectorAll("[data-key]")].find(one => one.dataset.key === key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});

addEventListener("submit", event => {
  if (event.target.getAttribute("action") !== "/rule") return;
  if (isSending) event.preventDefault();
  setSending(true);
});

addEventListener("pageshow", () => setSending(false));

function setSending(value) {
  isSending = value;
  document.body.classList.toggle("sending", value);
}
