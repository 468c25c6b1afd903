// The keys that work anywhere on a stage.

const STEPS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "previous", PageUp: "previous" };
const TYPED_IN = "textarea, select:not(#lr-lesson), input:not([type=range], [type=checkbox])";
const USES_ARROWS = "input, .lr-handle, [role=application]";

export function pressed(stage, event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") closeTopmost(stage);
  if (target.matches(TYPED_IN)) return;
  if (key.toLowerCase() === "p" && stage.items.has("present")) stage.present(!stage.presenting);
  const isTaken = key.startsWith("Arrow") && target.matches(USES_ARROWS);
  if (stage.presenting && key in STEPS && !isTaken) {
    event.preventDefault();
    step(stage, STEPS[key]);
  }
}

function closeTopmost(stage) {
  const menu = stage.root.querySelector(".lr-menu[open]");
  if (stage.notices.textContent) {
    stage.showNotices([]);
  } else if (menu) {
    menu.open = false;
    menu.firstChild.focus();
  } else if (stage.largeChart) {
    stage.largeChart.enlarge(false);
  } else {
    stage.present(false);
  }
}

// Going forwards first reveals the step's answer.
function step(stage, way) {
  const answer = stage.root.querySelector(".lr-lesson details:not([open])");
  if (answer && way === "next" && !stage.session.pending("lesson")) answer.open = true;
  else stage.items.get(way)?.element.click();
}
