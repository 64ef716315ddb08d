/**
 * Every repeat goes through all points, and starts one contestant further on, so that no drift of the machine
 * favours one of them.
 * @template Point, Contestant
 * @param {Point[]} points
 * @param {(point: Point) => Contestant[]} contestantsAt
 * @param {number} repeats
 */
export function orderTrials(points, contestantsAt, repeats) {
  return Array.from({ length: repeats }, (_, round) =>
    points.flatMap((point) =>
      contestantsAt(point).map((_, i, all) => ({
        point,
        contestant: all[(i + round) % all.length],
        repeat: round + 1,
      })),
    ),
  ).flat();
}
