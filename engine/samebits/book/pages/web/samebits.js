// A page arrives with stills and links. This adds the buttons that play and enlarge its figures.
// Their words come from the page, in the site's language.
(() => {
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const MIN_CRISP_SCALE = 1.4; // below this, uneven pixels look worse than a slight blur
  const MIN_ENLARGEMENT = 1.5;
  let players = [];

  function make(tag, properties = {}) {
    return Object.assign(document.createElement(tag), properties);
  }

  function label(button, text, figure) {
    button.textContent = text;
    button.ariaLabel = `${text}: ${figure.dataset.name}`;
  }

  function makeButton(text, figure, onclick) {
    const button = make("button", { type: "button", className: "samebits-button", onclick });
    label(button, text, figure);
    return button;
  }

  // Keep the edges of cells sharp where a picture's pixel covers more than one of the screen's.
  const magnification = new ResizeObserver((entries) => {
    for (const { target: image } of entries) sharpen(image);
  });

  function sharpen(image) {
    const scale = (image.clientWidth * devicePixelRatio) / image.naturalWidth;
    image.classList.toggle("samebits-magnified", scale >= MIN_CRISP_SCALE);
  }

  function keepSharp(image) {
    if (!image.matches(".samebits-pixels:not([src*='.svg'])")) return;
    image.addEventListener("load", () => sharpen(image));
    magnification.observe(image);
  }

  function playButton(link, figure) {
    const image = figure.querySelector("img");
    // While this holds the still, the browser can put it back at once, as printing needs.
    const still = make("img", { src: image.src });
    const button = makeButton(link.textContent, figure, () => play(!playing));
    button.classList.add("samebits-play");
    let playing = false;
    const show = (moving) => {
      image.loading = moving ? "lazy" : "eager";
      image.src = moving ? link.href : still.src;
    };
    const play = (on) => {
      show((playing = on));
      label(button, on ? link.dataset.pause : link.textContent, figure);
    };
    players.push({ stop: () => play(false), print: (on) => show(playing && !on) });
    play(!calm.matches && !("flashes" in link.dataset));
    link.remove();
    return button;
  }

  // Show the picture over the page: as large as fits, or larger and scrolling if that gains little.
  function enlarge(figure) {
    const shown = [...figure.querySelectorAll("img")].find((image) => image.clientWidth);
    const { currentSrc: src, alt, className, clientWidth, clientHeight } = shown;
    const image = make("img", { src, alt, className });
    const area = make("div", { tabIndex: 0, role: "group", ariaLabel: figure.dataset.name });
    const viewer = make("dialog", { className: "samebits-viewer", ariaLabel: figure.dataset.name });
    const close = () => viewer.close();
    area.append(image);
    area.onclick = close;
    viewer.append(makeButton(figure.dataset.close, figure, close), area);
    viewer.onclose = () => viewer.remove();
    document.body.append(viewer);
    viewer.showModal();
    const fit = Math.min(area.clientWidth / clientWidth, area.clientHeight / clientHeight);
    const fullSize = shown.getAttribute("width") / clientWidth;
    image.width = clientWidth * Math.max(fit, fullSize, MIN_ENLARGEMENT);
    keepSharp(image);
  }

  function connect(figure) {
    const buttons = make("div", { className: "samebits-buttons" });
    const link = figure.querySelector("a.samebits-play");
    if (link) buttons.append(playButton(link, figure));
    buttons.append(makeButton(figure.dataset.enlarge, figure, () => enlarge(figure)));
    figure.querySelector("figcaption").prepend(buttons);
    for (const image of figure.querySelectorAll("img")) {
      if (!image.closest("a")) image.addEventListener("click", () => enlarge(figure));
      keepSharp(image);
    }
  }

  function connectAll() {
    const figures = document.querySelectorAll("figure[data-enlarge]:not(:has(.samebits-buttons))");
    if (!document.querySelector(".samebits-buttons")) {
      players = [];
      magnification.disconnect();
    }
    figures.forEach(connect);
    // Material lets a wide table scroll, but gives the keyboard no way to do that.
    for (const wrap of document.querySelectorAll(".md-typeset__scrollwrap")) wrap.tabIndex = 0;
  }

  // Material leaves its search dialog with no name for screen readers.
  const search = document.querySelector(".md-search[role=dialog]:not([aria-label])");
  if (search) search.ariaLabel = search.querySelector("input")?.ariaLabel;

  calm.addEventListener("change", () => calm.matches && players.forEach(({ stop }) => stop()));
  addEventListener("beforeprint", () => players.forEach(({ print }) => print(true)));
  addEventListener("afterprint", () => players.forEach(({ print }) => print(false)));
  // Material's instant navigation swaps pages without loading scripts again.
  if (window.document$) window.document$.subscribe(connectAll);
  else connectAll();
})();
