// What can't be read in the charts on a page: texts that overprint or are cut off, and heatmap columns without a name.
() => {
  const SLACK = 1.5; // pixels: a text's box is larger than its ink

  const cornersOf = (text) => {
    const box = text.getBBox(), toScreen = text.getScreenCTM();
    const [left, right] = [box.x + SLACK / 3, box.x + box.width - SLACK / 3];
    const [top, bottom] = [box.y + SLACK, box.y + box.height - SLACK];
    const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
    return corners.map(([x, y]) => new DOMPoint(x, y).matrixTransform(toScreen));
  };

  // Turned texts need more than their upright boxes: two rectangles are apart if one of their sides parts them.
  const partedBySideOf = (first, second) => [1, 3].some((corner) => {
    const along = (point) => point.x * (first[corner].x - first[0].x) + point.y * (first[corner].y - first[0].y);
    const [ours, theirs] = [first.map(along), second.map(along)];
    return Math.max(...ours) <= Math.min(...theirs) || Math.max(...theirs) <= Math.min(...ours);
  });

  const isShown = (text) => text.textContent.trim() && text.checkVisibility({ opacityProperty: true });

  const isWithinReach = (plot) => {
    for (let parent = plot.parentElement; parent; parent = parent.parentElement) {
      if (parent.scrollWidth > parent.clientWidth + 2 && getComputedStyle(parent).overflowX !== "visible") {
        return getComputedStyle(parent).overflowX === "auto" && parent.clientHeight < plot.clientHeight + 60;
      }
    }
    return plot.getBoundingClientRect().right <= innerWidth;
  };

  const faultsOf = (plot) => {
    const frame = plot.querySelector(".main-svg").getBoundingClientRect();
    const texts = [...plot.querySelectorAll(".cartesianlayer text, .infolayer text")].filter(isShown);
    const corners = texts.map(cornersOf), faults = [];
    const isOutside = ({ x, y }) => x < frame.left - 1 || x > frame.right + 1 || y < frame.top - 1 || y > frame.bottom + 1;
    texts.forEach((text, number) => {
      if (corners[number].some(isOutside)) faults.push(`'${text.textContent}' is cut off`);
      for (let other = 0; other < number; other++) {
        if (!partedBySideOf(corners[number], corners[other]) && !partedBySideOf(corners[other], corners[number])) {
          faults.push(`'${text.textContent}' overprints '${texts[other].textContent}'`);
        }
      }
    });
    const cells = plot.data.find((trace) => trace.type === "heatmap")?.z;
    const named = { x: cells?.[0].length ?? plot.layout.xaxis?.ticktext?.length, y: cells?.length };
    for (const [axis, count] of Object.entries(named)) {
      const shown = texts.filter((text) => text.closest(`.${axis}tick`)).length;
      if (count !== undefined && shown !== count) faults.push(`${shown} of ${count} places on ${axis} have a name`);
    }
    if (!isWithinReach(plot)) faults.push("it is wider than its place, and doesn't scroll");
    return faults;
  };

  const plots = [...document.querySelectorAll(".js-plotly-plot")].filter((plot) => plot.checkVisibility());
  return plots.flatMap((plot, number) => faultsOf(plot).slice(0, 4).map((fault) => `Chart ${number}: ${fault}`));
}
