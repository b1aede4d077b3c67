// Draws the charts of templates/reports/charts.html with the Chart.js that the theme ships.

/* global Chart */

const GAIN = "#0d9467";
const LOSS = "#d9534f";
const QUIET = "#8b93a1"; // readable on the light and the dark theme alike

function chartOptions(formatTick, tooltip) {
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    plugins: { legend: { display: false }, tooltip: { displayColors: false, ...tooltip } },
    scales: {
      x: { grid: { display: false }, ticks: { color: QUIET, maxRotation: 0, maxTicksLimit: 6 } },
      y: {
        border: { display: false },
        grid: { color: `${QUIET}2b` },
        ticks: { color: QUIET, maxTicksLimit: 6, callback: formatTick },
      },
    },
  };
}

function drawRtp(canvas, { points }) {
  const line = (label, value, style) => ({ label, data: points.map(value), pointRadius: 0, borderWidth: 0, ...style });
  const lower = (point) => point.theoretical - point.tolerance;
  const upper = (point) => point.theoretical + point.tolerance;
  const describe = ({ dataIndex }) => {
    const { rtp, theoretical, tolerance, rounds } = points[dataIndex];
    return [
      `Actual ${rtp.toFixed(2)}%`,
      `Theoretical ${theoretical.toFixed(2)}% ± ${tolerance.toFixed(2)}`,
      `Rounds so far ${rounds.toLocaleString("en")}`,
    ];
  };
  const options = chartOptions((value) => `${Number(value.toFixed(2))}%`, {
    filter: (item) => item.datasetIndex === 0,
    callbacks: { label: describe },
  });
  options.plugins.legend = {
    position: "bottom",
    labels: { color: QUIET, boxHeight: 6, boxWidth: 18, filter: (item) => item.text },
  };
  // The first days' tolerance is so wide that it would flatten all that follows.
  const later = points.slice(Math.floor(points.length / 8));
  const shown = [...points.map((point) => point.rtp), ...later.map(lower), ...later.map(upper)];
  const [low, high] = [Math.min(...shown), Math.max(...shown)];
  const step = 10 ** Math.floor(Math.log10((high - low) / 3));
  options.scales.y.min = Math.floor(low / step) * step;
  options.scales.y.max = Math.ceil(high / step) * step;
  options.scales.y.ticks.includeBounds = false;
  const datasets = [
    line("Actual", (point) => point.rtp, { borderColor: GAIN, backgroundColor: GAIN, borderWidth: 2 }),
    line("Theoretical", (point) => point.theoretical, {
      borderColor: QUIET,
      backgroundColor: "transparent",
      borderWidth: 1.5,
      borderDash: [4, 4],
    }),
    line("Tolerance", upper, { backgroundColor: `${GAIN}24`, fill: "+1" }),
    line("", lower, {}),
  ];
  return new Chart(canvas, { type: "line", data: { labels: points.map((point) => point.label), datasets }, options });
}

function drawRevenue(canvas, { points, currency }) {
  const money = new Intl.NumberFormat("en", { style: "currency", currency, notation: "compact" });
  const options = chartOptions((value) => money.format(value), {
    callbacks: { label: ({ dataIndex }) => points[dataIndex].revenue_text },
  });
  options.onClick = (_event, [bar]) => bar && window.location.assign(points[bar.index].url);
  canvas.style.cursor = "pointer";
  const bars = {
    data: points.map((point) => point.revenue),
    backgroundColor: points.map((point) => (point.revenue < 0 ? LOSS : GAIN)),
    borderRadius: 2,
    maxBarThickness: 32,
  };
  const labels = points.map((point) => point.label);
  return new Chart(canvas, { type: "bar", data: { labels, datasets: [bars] }, options });
}

Chart.defaults.font.family = "Inter, sans-serif";
for (const charts of document.querySelectorAll(".report-charts")) {
  const data = JSON.parse(charts.querySelector("script").textContent);
  drawRtp(charts.querySelector("[data-chart=rtp]"), data);
  drawRevenue(charts.querySelector("[data-chart=revenue]"), data);
}
