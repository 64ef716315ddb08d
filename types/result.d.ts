// Written by `npm run schemas`.

export interface Result {
  format: 2;
  startedAt: string;
  /**
   * False while the run goes on, and where it was interrupted or lost a host.
   */
  complete: boolean;
  plan: {
    command: 'run' | 'battle';
    title: string;
    /**
     * Where the published figures come from.
     */
    source: string | null;
    targets: string[];
    control: string | null;
    /**
     * The targets that are the backend with no proxy before it.
     */
    bare: string[];
    /**
     * The most rounds at any point.
     */
    repeats: number;
    /**
     * Rounds were added until their questions were decided.
     */
    autoRepeat: boolean;
    /**
     * Trials of one round belong together, and are compared with each other.
     */
    paired: boolean;
    points: {
      label: string;
      sweep: string;
      /**
       * The swept settings at this point.
       */
      values: {
        [k: string]: string | number | boolean;
      };
      /**
       * All settings that shape the load. Times are in ms, sizes in bytes.
       */
      workload: {
        [k: string]: string | number | boolean;
      };
      /**
       * What the tables show and the verdicts rank.
       */
      metrics: string[];
      /**
       * The rate was lowered to what this machine carries with ease.
       */
      fitted: boolean;
    }[];
    /**
     * Metrics that are shown and not ranked.
     */
    alsoShown: string[];
    thresholds: string[];
    published: {
      metric: string;
      /**
       * A target, a sweep and settings that pick trials.
       */
      where: {
        [k: string]: string | number | boolean;
      };
      values: {
        [k: string]: number;
      };
    }[];
    claims: {
      claim: string;
      checks: {
        metric: string;
        /**
         * A target, a sweep and settings that pick trials.
         */
        of: {
          [k: string]: string | number | boolean;
        };
        /**
         * A target, a sweep and settings that pick trials.
         */
        over?: {
          [k: string]: string | number | boolean;
        };
        above?: number;
        below?: number;
      }[];
    }[];
    shard: {
      index: number;
      count: number;
      startAt: string | null;
    } | null;
  };
  environment: {
    role: string;
    cpuModel: string;
    cpus: number;
    memoryBytes: number;
    os: string;
    node: string;
  }[];
  versions: {
    [k: string]: string;
  };
  configs: {
    target: string;
    point: string;
    file: string;
    /**
     * Of the template or of all the files of a deployed config, which tells whether two runs had the same one.
     */
    sha256: string;
    /**
     * As it ran. Null for a user's own, unless --save-configs asked for it.
     */
    text: string | null;
    /**
     * Those of a deployed config that shape performance.
     */
    settings?: {
      [k: string]: string;
    };
    /**
     * Its includes that matched no file.
     */
    missing?: string[];
  }[];
  /**
   * Those that concern no single trial.
   */
  findings: {
    code: string;
    message: string;
  }[];
  trials: {
    target: string;
    /**
     * The label of one of the plan's points.
     */
    point: string;
    /**
     * Its round.
     */
    repeat: number;
    /**
     * How many turns its load came in; 0 where it came in one piece.
     */
    turns: number;
    startedAt: string;
    elapsedMs: number;
    /**
     * Until the last connection had opened.
     */
    onlineMs: number;
    /**
     * The --duration, or else up to the last reply. `drainMs` is how long replies went on after it.
     */
    window: {
      startMs: number;
      elapsedMs: number;
      drainMs: number;
    };
    /**
     * What each rate is made of: a count, and the time in which it came about.
     */
    spans: {
      connections?: {
        count: number;
        fromMs: number;
        toMs: number;
        /**
         * The part of the count that fell within the --duration.
         */
        inWindow: number;
      };
      messages?: {
        count: number;
        fromMs: number;
        toMs: number;
        /**
         * The part of the count that fell within the --duration.
         */
        inWindow: number;
      };
      bytes?: {
        count: number;
        fromMs: number;
        toMs: number;
        /**
         * The part of the count that fell within the --duration.
         */
        inWindow: number;
      };
    };
    /**
     * A time throughout which the peak of connections was open.
     */
    peakSpan: {
      fromMs: number;
      toMs: number;
    };
    connections: {
      attempted: number;
      opened: number;
      failed: number;
      dropped: number;
      peak: number;
      /**
       * Planned and never attempted, since the server had long been silent.
       */
      untried: number;
      /**
       * Of those opened, the ones that no histogram or rate includes.
       */
      warmup: number;
      /**
       * Times that a dropped user came back, and was through its setup.
       */
      reconnected: number;
      /**
       * Dropped users that --reconnect did not bring back.
       */
      stranded: number;
      /**
       * Ended early by wsbattle, after replies had timed out.
       */
      abandoned: number;
    };
    messages: {
      sent: number;
      answered: number;
      lost: number;
      unsolicited: number;
      /**
       * Of those sent, the ones that no histogram or rate includes.
       */
      warmup: number;
      /**
       * Of those sent, the ones that await no reply.
       */
      oneWay: number;
      /**
       * Besides those sent: a setup's steps, and a protocol's openings and heartbeats.
       */
      untimed: number;
      /**
       * Of the unsolicited, those that no step took, where requests are paired by their order.
       */
      unclaimed: number;
      /**
       * Of the lost, those that could not be told from others in flight.
       */
      unplaced: number;
      /**
       * Of the unsolicited, those that might have been taken for a reply by their order.
       */
      stray: number;
      /**
       * Of the answered, those whose id another message in flight had too.
       */
      sharedId: number;
      /**
       * Of the answered, those that only their order paired with a reply.
       */
      guessed: number;
      /**
       * Of the unsolicited, those that would have passed for a reply had one been due.
       */
      lookalikes: number;
      /**
       * Waits that ran out: for a first message to be acknowledged, or for the pong before it.
       */
      unacknowledged: number;
    };
    /**
     * The failures that are the measurement of a drill: drops, the messages that they cost, and tries to reconnect.
     */
    expected: {
      dropped: number;
      lost: number;
      failed: number;
    };
    /**
     * A message that answered nothing, with secrets blanked.
     */
    strayExample: string | null;
    bytes: {
      sent: number;
      received: number;
    };
    errors: {
      [k: string]: number;
    };
    /**
     * One example for each cause.
     */
    errorDetails: {
      [k: string]: string;
    };
    handshake: {
      count: number;
      minMs: number;
      meanMs: number;
      maxMs: number;
      /**
       * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
       */
      hdr: string;
      stddevMs: number;
      p50Ms: number;
      p90Ms: number;
      p95Ms: number;
      p99Ms: number;
      p999Ms: number;
    } | null;
    /**
     * Sent to reply.
     */
    rtt: {
      count: number;
      minMs: number;
      meanMs: number;
      maxMs: number;
      /**
       * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
       */
      hdr: string;
      stddevMs: number;
      p50Ms: number;
      p90Ms: number;
      p95Ms: number;
      p99Ms: number;
      p999Ms: number;
    } | null;
    plannedToReply: {
      count: number;
      minMs: number;
      meanMs: number;
      maxMs: number;
      /**
       * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
       */
      hdr: string;
      stddevMs: number;
      p50Ms: number;
      p90Ms: number;
      p95Ms: number;
      p99Ms: number;
      p999Ms: number;
    } | null;
    plannedToSent: {
      count: number;
      minMs: number;
      meanMs: number;
      maxMs: number;
      /**
       * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
       */
      hdr: string;
      stddevMs: number;
      p50Ms: number;
      p90Ms: number;
      p95Ms: number;
      p99Ms: number;
      p999Ms: number;
    } | null;
    /**
     * From a publisher to another user.
     */
    delivery: {
      count: number;
      minMs: number;
      meanMs: number;
      maxMs: number;
      /**
       * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
       */
      hdr: string;
      stddevMs: number;
      p50Ms: number;
      p90Ms: number;
      p95Ms: number;
      p99Ms: number;
      p999Ms: number;
    } | null;
    deliveries: {
      /**
       * Null in a shard, which knows only its own users.
       */
      expected: number | null;
      /**
       * By members of the topic, each message once.
       */
      received: number;
      missing: number | null;
      /**
       * Of those missing, the ones that drops under --reconnect can explain.
       */
      cutOff: number | null;
      duplicated: number;
      /**
       * Received by users that had not joined the topic.
       */
      unexpected: number;
      /**
       * Times that a user came back, and joined another topic.
       */
      moved: number;
      /**
       * In a shard under --reconnect, what merge needs for cutOff.
       */
      slices: {
        sliceMs: number;
        /**
         * When drops may have cut deliveries off, since 1970.
         */
        absences: {
          fromMs: number;
          toMs: number;
        }[];
        /**
         * By when they were published, in slices since 1970.
         */
        byNumber: {
          [k: string]: {
            received: number;
            byMembers: number;
            published: {
              [k: string]: number;
            };
          };
        };
        /**
         * By topic: drops of its members, and what dropped users had published.
         */
        away: {
          [k: string]: {
            drops: number;
            published: number;
          };
        };
      } | null;
      /**
       * How far off the load machines' clocks may put a time; null where that is unknown.
       */
      clockErrorMs: number | null;
      /**
       * By a hash of their name.
       */
      topics: {
        [k: string]: {
          members: number;
          published: number;
          byMembers: number;
        };
      };
    } | null;
    /**
     * From a drop to the end of that user's next setup.
     */
    outage: {
      count: number;
      minMs: number;
      meanMs: number;
      maxMs: number;
      /**
       * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
       */
      hdr: string;
      stddevMs: number;
      p50Ms: number;
      p90Ms: number;
      p95Ms: number;
      p99Ms: number;
      p999Ms: number;
    } | null;
    steps: {
      [k: string]: {
        /**
         * How often it ended, well or not, warm-up included.
         */
        count: number;
        failed: number;
        /**
         * Waits whose message may have been the answer to something else.
         */
        doubtful: number;
        /**
         * The failures by cause.
         */
        errors: {
          [k: string]: number;
        };
        /**
         * One failure, with secrets blanked.
         */
        example: string | null;
        latency: {
          count: number;
          minMs: number;
          meanMs: number;
          maxMs: number;
          /**
           * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
           */
          hdr: string;
          stddevMs: number;
          p50Ms: number;
          p90Ms: number;
          p95Ms: number;
          p99Ms: number;
          p999Ms: number;
        } | null;
      };
    };
    /**
     * What was counted during each. A reply belongs to the one in which it came.
     */
    stages: {
      /**
       * Planned for its end.
       */
      users: number;
      /**
       * The connections that were open at its end.
       */
      open: number;
      /**
       * Those of its replies that came after its end. Only the last has any.
       */
      lateReplies: number;
      startMs: number;
      durationMs: number;
      connections: {
        attempted: number;
        opened: number;
        failed: number;
        dropped: number;
        peak: number;
        /**
         * Planned and never attempted, since the server had long been silent.
         */
        untried: number;
        /**
         * Of those opened, the ones that no histogram or rate includes.
         */
        warmup: number;
        /**
         * Times that a dropped user came back, and was through its setup.
         */
        reconnected: number;
        /**
         * Dropped users that --reconnect did not bring back.
         */
        stranded: number;
        /**
         * Ended early by wsbattle, after replies had timed out.
         */
        abandoned: number;
      };
      messages: {
        sent: number;
        answered: number;
        lost: number;
        unsolicited: number;
        /**
         * Of those sent, the ones that no histogram or rate includes.
         */
        warmup: number;
        /**
         * Of those sent, the ones that await no reply.
         */
        oneWay: number;
        /**
         * Besides those sent: a setup's steps, and a protocol's openings and heartbeats.
         */
        untimed: number;
        /**
         * Of the unsolicited, those that no step took, where requests are paired by their order.
         */
        unclaimed: number;
        /**
         * Of the lost, those that could not be told from others in flight.
         */
        unplaced: number;
        /**
         * Of the unsolicited, those that might have been taken for a reply by their order.
         */
        stray: number;
        /**
         * Of the answered, those whose id another message in flight had too.
         */
        sharedId: number;
        /**
         * Of the answered, those that only their order paired with a reply.
         */
        guessed: number;
        /**
         * Of the unsolicited, those that would have passed for a reply had one been due.
         */
        lookalikes: number;
        /**
         * Waits that ran out: for a first message to be acknowledged, or for the pong before it.
         */
        unacknowledged: number;
      };
      /**
       * The failures that are the measurement of a drill: drops, the messages that they cost, and tries to reconnect.
       */
      expected: {
        dropped: number;
        lost: number;
        failed: number;
      };
      errors: {
        [k: string]: number;
      };
      handshake: {
        count: number;
        minMs: number;
        meanMs: number;
        maxMs: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
        stddevMs: number;
        p50Ms: number;
        p90Ms: number;
        p95Ms: number;
        p99Ms: number;
        p999Ms: number;
      } | null;
      rtt: {
        count: number;
        minMs: number;
        meanMs: number;
        maxMs: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
        stddevMs: number;
        p50Ms: number;
        p90Ms: number;
        p95Ms: number;
        p99Ms: number;
        p999Ms: number;
      } | null;
      plannedToReply: {
        count: number;
        minMs: number;
        meanMs: number;
        maxMs: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
        stddevMs: number;
        p50Ms: number;
        p90Ms: number;
        p95Ms: number;
        p99Ms: number;
        p999Ms: number;
      } | null;
      steps: {
        [k: string]: {
          /**
           * How often it ended, well or not, warm-up included.
           */
          count: number;
          failed: number;
          /**
           * Waits whose message may have been the answer to something else.
           */
          doubtful: number;
          /**
           * The failures by cause.
           */
          errors: {
            [k: string]: number;
          };
          /**
           * One failure, with secrets blanked.
           */
          example: string | null;
          latency: {
            count: number;
            minMs: number;
            meanMs: number;
            maxMs: number;
            /**
             * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
             */
            hdr: string;
            stddevMs: number;
            p50Ms: number;
            p90Ms: number;
            p95Ms: number;
            p99Ms: number;
            p999Ms: number;
          } | null;
        };
      };
    }[];
    negotiated: {
      tlsVersion?: string;
      cipher?: string;
      keyExchange?: string;
      /**
       * The kind and size of the certificate's key.
       */
      key?: string;
      sessions?: 'resumed';
      extensions?: string;
    };
    workers: {
      elapsedMs: number;
      cpuMs: number;
      /**
       * Time that its event loop was not waiting.
       */
      busyMs: number;
      /**
       * Time in the window with the event loop over 90% busy.
       */
      saturatedMs: number;
      /**
       * The same before the window, while connections opened.
       */
      saturatedOpeningMs: number;
      longestStallMs: number;
    }[];
    series: {
      /**
       * Whole seconds since the trial began.
       */
      second: number;
      /**
       * The most connections seen open together in this second.
       */
      open: number;
      /**
       * The fewest.
       */
      leastOpen: number;
      opened: number;
      dropped: number;
      reconnected: number;
      sent: number;
      answered: number;
      errors: number;
      generatorCpuMs: number;
      rtt: {
        count: number;
        minMs: number;
        meanMs: number;
        maxMs: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
        p50Ms: number;
        p99Ms: number;
      } | null;
    }[];
    events: {
      action: string;
      /**
       * When it was done, from the window's start.
       */
      atMs: number;
      /**
       * The same on the trial's own clock, which its series have.
       */
      trialMs: number;
      dropped: number;
      lost: number;
      /**
       * Until all whom it dropped were back; null where some never were.
       */
      recoveryMs: number | null;
      /**
       * The most tries of those users within one second.
       */
      peakReconnects: number;
      /**
       * Workers from before it that were left until the next event, or the end.
       */
      oldProcesses: number | null;
      oldMemoryBytes: number | null;
    }[];
    proxy: {
      elapsedMs: number;
      cpuMs: number;
      busiestProcessCpuMs: number;
      processes: number;
      idleMemoryBytes: number;
      peakMemoryBytes: number;
      /**
       * The smallest change in CPU time that the system shows.
       */
      cpuStepMs: number;
      memoryKind: 'pss' | 'rss';
      /**
       * No page is shared out among other programs that happened to run.
       */
      isMemoryAlone: boolean;
      /**
       * Samples; 100 is one core.
       */
      cpuPercent: {
        count: number;
        min: number;
        mean: number;
        p50: number;
        p99: number;
        max: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
      } | null;
      memoryKiB: {
        count: number;
        min: number;
        mean: number;
        p50: number;
        p99: number;
        max: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
      } | null;
      series: {
        atMs: number;
        cpuPercent: number;
        memoryBytes: number;
      }[];
    } | null;
    backend: {
      elapsedMs: number;
      cpuMs: number;
      busiestProcessCpuMs: number;
      processes: number;
      idleMemoryBytes: number;
      peakMemoryBytes: number;
      /**
       * The smallest change in CPU time that the system shows.
       */
      cpuStepMs: number;
      memoryKind: 'pss' | 'rss';
      /**
       * No page is shared out among other programs that happened to run.
       */
      isMemoryAlone: boolean;
      /**
       * Samples; 100 is one core.
       */
      cpuPercent: {
        count: number;
        min: number;
        mean: number;
        p50: number;
        p99: number;
        max: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
      } | null;
      memoryKiB: {
        count: number;
        min: number;
        mean: number;
        p50: number;
        p99: number;
        max: number;
        /**
         * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
         */
        hdr: string;
      } | null;
      series: {
        atMs: number;
        cpuPercent: number;
        memoryBytes: number;
      }[];
    } | null;
    /**
     * The backend's own counts.
     */
    served: {
      connections: number;
      messages: number;
      /**
       * Connections that ended without the user's Close; null where that is unknown.
       */
      dropped: number | null;
      /**
       * The connections at each backend port.
       */
      byBackend: number[];
    } | null;
    /**
     * From the proxy's own log, in an HTTP workload.
     */
    requestLog: {
      requests: number;
      connections: number;
      bytes: number;
      timings: {
        [k: string]: {
          count: number;
          minMs: number;
          meanMs: number;
          maxMs: number;
          /**
           * HdrHistogram, V2 compressed, in base64. Times are in microseconds.
           */
          hdr: string;
          stddevMs: number;
          p50Ms: number;
          p90Ms: number;
          p95Ms: number;
          p99Ms: number;
          p999Ms: number;
        };
      };
    } | null;
    /**
     * The CPUs given to each role.
     */
    cpus: {
      [k: string]: number[];
    } | null;
    capacity: {
      /**
       * The highest rate that kept the thresholds; null where none did.
       */
      rate: number | null;
      /**
       * The same for a search of the number of users.
       */
      users: number | null;
      /**
       * The generator, the backend or the search gave out before the target.
       */
      atLeast: boolean;
      steps: {
        rate?: number;
        users?: number;
        outcome: 'held' | 'broke' | 'limited';
        /**
         * Why it did not hold.
         */
        cause?: string;
      }[];
    } | null;
    findings: {
      code: string;
      message: string;
    }[];
  }[];
  /**
   * Each target against each other one; the ratio is the target's figure over the reference's.
   */
  verdicts: {
    point: string;
    metric: string;
    target: string;
    reference: string;
    ratio: number | null;
    low: number | null;
    high: number | null;
    call: 'better' | 'worse' | 'same' | 'undecided';
  }[];
  outcome: {
    exitCode: number;
    summary: string;
  };
}
