// A page arrives with posters and links. This turns each link into a button that plays in place.
(() => {
  const calm = matchMedia("(prefers-reduced-motion: reduce)");

  function connect(link) {
    const image = link.closest("figure").querySelector("img");
    const poster = image.getAttribute("src");
    const button = document.createElement("button");
    button.type = "button";
    button.className = link.className;
    let playing = false;
    const play = (on) => {
      playing = on;
      image.src = on ? link.href : poster;
      button.textContent = on ? "Pause" : link.textContent;
    };
    button.addEventListener("click", () => play(!playing));
    calm.addEventListener("change", () => calm.matches && play(false));
    play(!calm.matches && !("flashes" in link.dataset));
    link.replaceWith(button);
  }

  const connectAll = () => document.querySelectorAll("a.samebits-play").forEach(connect);
  // Material's instant navigation swaps pages without loading scripts again.
  if (window.document$) window.document$.subscribe(connectAll);
  else connectAll();
})();
