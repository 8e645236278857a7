// Runs in each tab before the app does. It reads the page, and changes nothing on it.
(() => {
  const id = (name) => `[data-testid="${name}"]`;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });

  // The first that fits decides. Null is no move: Streamlit's own chrome, or a part of another control.
  const KINDS = [
    [null, `${id("stHeader")} *, ${id("stSidebarHeader")} *, ${id("stElementToolbar")} *, ${id("stSkipToContent")}`],
    [null, `${id("stFileUploaderDropzone")} ${id("stBaseButton-secondary")}, [aria-haspopup=listbox]:not(input)`],
    [null, `${id("stSelectboxVirtualDropdown")} *, [aria-label=Dismiss], [aria-label^="Add files"]`],
    ["image", '.modebar [aria-label^="Download"]'],
    [null, ".modebar *"],
    ["link", "a[href]"],
    ["download", `${id("stDownloadButton")} button, [class*="st-key-save-"] button`],
    ["help", '[aria-label^="Help for"]'],
    ["popover", id("stPopoverButton")],
    [null, `${id("stPagination")} [aria-current]`],
    ["pagination", `${id("stPagination")} button`],
    ["adjust", `:is(${id("stMultiSelect")}, ${id("stNumberInput")}, ${id("stFileUploader")}) button`],
    ["toggle", `input[type=checkbox], input[type=radio], ${id("stButtonGroup")} button`],
    ["tab", "[role=tab]"],
    ["expander", "summary"],
    ["corpus", `${id("stSidebar")} input[aria-label="Corpus"]`],
    ["select", "input[role=combobox]"],
    ["upload", "input[type=file]"],
    ["slider", "input[type=range]"],
    ["type", "input, textarea"],
    ["chart", ".js-plotly-plot"],
    ["button", "button"],
  ];
  const CANDIDATES = "a[href], button, input, textarea, summary, [role=tab], .js-plotly-plot";
  const OVERLAY = `${id("stPopoverBody")}, ${id("stDialog")}`;
  const POINTS = ".trace.bars .point path, .scatterlayer .point";

  function describe(element) {
    const kind = KINDS.find(([, selector]) => element.matches(selector))?.[0];
    const keyed = element.closest('[class*="st-key-"]');
    const key = keyed?.className.match(/st-key-(\S+)/)[1] ?? "";
    const widget = element.closest(id("stElementContainer"));
    const words = element.cloneNode(kind !== "chart");
    all(id("stIconMaterial"), words).forEach((icon) => icon.remove());
    const label =
      (kind === "upload" && widget?.querySelector("label")?.textContent) ||
      element.ariaLabel || words.textContent || element.closest("label")?.textContent || key;
    return {
      kind,
      key,
      label: label.trim().slice(0, 60),
      field: element.type ?? "",
      href: kind === "link" ? new URL(element.getAttribute("href"), location.origin).href : "",
      accepts: element.accept ?? "",
      leads_elsewhere: kind === "button" && !!element.closest('[class*="st-key-go-"]'),
      in_overlay: !!element.closest(OVERLAY),
      in_sidebar: !!element.closest(id("stSidebar")),
      is_open: element.ariaExpanded === "true" || element.ariaSelected === "true" || !!element.parentElement.open,
    };
  }

  // A checkbox is drawn by its label, and a file input by its drop zone.
  const face = (element) =>
    element.type === "file" ? element.parentElement : (element.matches("input") && element.closest("label")) || element;

  function isUsable(element, control) {
    if (!control.kind || element.matches(":disabled, [disabled], [aria-disabled=true]")) return false;
    if (control.kind === "link" && (element.origin !== location.origin || element.hash)) return false;
    if (control.kind === "chart" && !element.querySelector(POINTS)) return false;
    return isVisible(face(element)) && !element.closest("[inert]");
  }

  // All that is on view, except where commands belong: their menu, and logs.
  function prose() {
    const isLog = (code) => code.textContent.trim().includes("\n") || code.closest('[class*="st-key-log"]');
    const exempt = [...all('[role=dialog][aria-label="Command and report"]'), ...all(id("stCode")).filter(isLog)];
    return exempt.reduce((text, element) => text.replace(element.innerText.trim(), ""), document.body.innerText);
  }

  let found = [], clicked = [];
  let lastActive = 0, lastSent = 0, lastReceived = 0, uploading = 0;
  const touch = () => (lastActive = performance.now());

  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    this.onWalkMessage ??= () => (lastReceived = touch());
    this.addEventListener("message", this.onWalkMessage);
    lastSent = touch();
    return send.call(this, message);
  };
  const upload = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    uploading += 1;
    this.addEventListener("loadend", () => ((uploading -= 1), touch()));
    return upload.call(this, body);
  };

  // On a page that is still being drawn, a click can land on another button than the one aimed at.
  addEventListener("click", (event) => {
    const button = event.target.closest?.("button");
    if (button && event.isTrusted) clicked.push(describe(button));
  }, true);

  function isIdle() {
    const app = document.querySelector('[data-test-script-state="notRunning"][data-test-connection-state="CONNECTED"]');
    const isLoading = all(`${id("stSkeleton")}, ${id("stAppSkeleton")}`).some(isVisible) ||
      all(id("stPlotlyChart")).some((chart) => isVisible(chart) && !chart.querySelector(".main-svg"));
    return !!app && lastReceived > lastSent && !uploading && !isLoading;
  }

  window.walk = {
    controls() {
      found = all(CANDIDATES);
      return found
        .map((element, index) => ({ ...describe(element), index }))
        .filter((control) => isUsable(found[control.index], control));
    },
    element: (index) => (found[index].type === "file" ? found[index] : face(found[index])),
    clicked: () => clicked.splice(0),

    point(chart, share) {
      const points = all(POINTS, chart).filter((point) => point.getBoundingClientRect().height > 1);
      const point = points[Math.floor(share * points.length)] ?? chart;
      point.scrollIntoView({ block: "center", behavior: "instant" });
      const box = point.getBoundingClientRect();
      return [box.x + box.width / 2, box.y + box.height / 2];
    },

    // A list that refreshes itself on a busy machine may never fall quiet, so in the end an idle moment will do.
    async settle(quietMs, patienceMs) {
      const started = touch();
      while (performance.now() - started < patienceMs) {
        await new Promise((resolve) => setTimeout(resolve, 20));
        const now = performance.now();
        if (!isIdle()) touch();
        else if (now - lastActive > quietMs || now - started > patienceMs / 4) return true;
      }
      return false;
    },

    look() {
      const main = document.querySelector(id("stMain"));
      const picker = document.querySelector(`${id("stSidebar")} input[aria-label="Corpus"]`);
      return {
        url: location.href,
        title: main?.querySelector("h1")?.textContent ?? "",
        lines: main?.innerText.split("\n").filter((line) => line.trim()).length ?? 0,
        prose: prose(),
        exceptions: all(id("stException")).map((box) => box.innerText.split("\n")[0]),
        refusals: all(`.zoe-callout[role=alert], ${id("stAlertContentError")}, ${id("stToast")}`).map((box) => box.textContent),
        picked: picker && picker.ariaExpanded !== "true" ? picker.value : null,
      };
    },
  };
})();
