// Shows one of the frames that the server drew: by its buttons, its list, or the arrow keys.

for (const stepper of document.querySelectorAll(".desk-stepper")) {
  const frames = [...stepper.querySelectorAll(".desk-frame")];
  const list = stepper.querySelector(".desk-steps");
  const steps = [...list.querySelectorAll("button")];
  const [previous, next] = stepper.querySelectorAll("[data-move]");
  let current = 0;

  const show = (wanted) => {
    current = Math.max(0, Math.min(frames.length - 1, wanted));
    frames.forEach((frame, index) => {
      frame.hidden = index !== current;
      steps[index].ariaCurrent = index === current ? "step" : null;
    });
    // Not `disabled`, which would drop the keyboard's focus at either end.
    previous.ariaDisabled = String(current === 0);
    next.ariaDisabled = String(current === frames.length - 1);
    stepper.querySelector("output").value = `Step ${current + 1} of ${frames.length}`;
    list.scrollTop = steps[current].offsetTop - list.clientHeight / 2;
  };

  steps.forEach((step, index) => step.addEventListener("click", () => show(index)));
  for (const button of [previous, next]) {
    button.addEventListener("click", () => show(current + Number(button.dataset.move)));
  }
  stepper.addEventListener("keydown", (event) => {
    const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: frames.length }[event.key];
    if (wanted !== undefined && !event.altKey && !event.metaKey) {
      event.preventDefault();
      show(wanted);
    }
  });
  show(Number(stepper.dataset.first));
}
