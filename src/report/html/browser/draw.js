// Runs in the report's page, after Chart.js.
const { Chart } = globalThis;
const theme = getComputedStyle(document.documentElement);
const COLORS = Array.from({ length: 7 }, (_, i) => theme.getPropertyValue(`--series-${i}`));
const MOST_MARKED_POINTS = 16;

const number = (value) => Number(value.toPrecision(4)).toLocaleString('en', { maximumFractionDigits: 4 });
const percentile = (nines) => `${Number((100 - 100 / 10 ** nines).toFixed(4))}%`;
const formatterOf = ({ scale }) => (scale === 'percentile' ? percentile : number);

function scaleOf(axis) {
  const scale = {
    type: 'linear',
    beginAtZero: true,
    title: { display: true, text: axis.label },
    ticks: { callback: formatterOf(axis), maxRotation: 0 },
  };
  if (axis.scale === 'percentile') scale.ticks.stepSize = 1;
  if (axis.scale !== 'logarithmic') return scale;
  const keepRoundTicks = (drawn) => {
    const round = drawn.ticks.filter(({ value }) => /^[125]e/.test(Number(value.toPrecision(6)).toExponential()));
    if (round.length > 1) drawn.ticks = round;
  };
  return { ...scale, type: 'logarithmic', beginAtZero: false, afterBuildTicks: keepRoundTicks };
}

/** A dashed line for each event or stage, with its name where there is room. */
const marking = (marks) => ({
  id: 'marks',
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    let freeFromX = 0;
    ctx.save();
    ctx.strokeStyle = ctx.fillStyle = Chart.defaults.color;
    ctx.setLineDash([3, 3]);
    for (const { x, label } of marks) {
      const atX = scales.x.getPixelForValue(x);
      if (atX > chartArea.right) break;
      ctx.beginPath();
      ctx.moveTo(atX, chartArea.top);
      ctx.lineTo(atX, chartArea.bottom);
      ctx.stroke();
      if (atX < freeFromX) continue;
      ctx.fillText(label, atX, chartArea.top - 4);
      freeFromX = atX + ctx.measureText(label).width + 6;
    }
    ctx.restore();
  },
});

function draw(canvas) {
  if (Chart.getChart(canvas) || canvas.closest('details:not([open])')) return;
  const { x, y, series, marks = [] } = JSON.parse(canvas.dataset.chart);
  const datasets = series.map(({ name, color, points }) => ({
    label: name,
    data: points.map(([atX, atY]) => ({ x: atX, y: atY })),
    borderColor: COLORS[color % COLORS.length],
    backgroundColor: COLORS[color % COLORS.length],
    borderDash: color < COLORS.length ? [] : [6, 3],
    borderWidth: 2,
    pointRadius: points.length > MOST_MARKED_POINTS || x.scale === 'percentile' ? 0 : 3,
  }));
  const callbacks = {
    title: ([{ parsed }]) => `${x.label}: ${formatterOf(x)(parsed.x)}`,
    label: ({ dataset, parsed }) => `${dataset.label}: ${number(parsed.y)} ${y.label}`,
  };
  new Chart(canvas, {
    type: 'line',
    data: { datasets },
    plugins: [marking(marks)],
    options: {
      animation: false,
      layout: { padding: { top: marks.length > 0 ? 16 : 0 } },
      maintainAspectRatio: false,
      interaction: { mode: 'nearest', intersect: false },
      scales: { x: scaleOf(x), y: scaleOf(y) },
      plugins: {
        legend: { position: marks.length > 0 ? 'bottom' : 'top', labels: { boxWidth: 14, boxHeight: 2 } },
        tooltip: { callbacks },
      },
    },
  });
}

Chart.defaults.color = theme.getPropertyValue('--faint');
Chart.defaults.borderColor = theme.getPropertyValue('--rule');
const drawAll = () => document.querySelectorAll('canvas').forEach(draw);
document.addEventListener('toggle', drawAll, true);
drawAll();
