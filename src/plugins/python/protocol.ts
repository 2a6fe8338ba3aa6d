// What passes between a search and the Python that runs a user's classes, whose side is src/bridge/puppet/plugin_main.py.

import type { MessagePort } from 'node:worker_threads';

export type Kind = 'filter' | 'weigher';

export interface Sources {
  /** The working directory, in which dotted names are looked for too. */
  readonly folder: string;
  readonly files: readonly string[];
  /** Dotted. */
  readonly classes: readonly string[];
  /** The names for which another plugin stands in, so that no dotted class of that name is imported. */
  readonly taken: readonly string[];
}

export type Setting = readonly [section: string, option: string, value: unknown];

export interface PythonClass {
  readonly kind: Kind;
  readonly name: string;
  /** Its own dotted name. */
  readonly path: string;
  /** The file or the dotted name that brought it in. */
  readonly origin: string;
}

export interface Description {
  readonly classes: readonly PythonClass[];
  /** `refused` says why the value that was given is not one of the option's. */
  readonly options: readonly {
    section: string;
    name: string;
    secret: boolean;
    multi: boolean;
    refused: string | null;
  }[];
  /** Of the classes' source. */
  readonly digest: string;
}

export interface Answer {
  readonly answer: unknown;
  readonly drew: boolean;
  readonly readClock: boolean;
}

/** It has one of the first three. */
export interface Failure {
  readonly unreadable?: string;
  readonly unsupported?: string;
  readonly failed?: string;
  readonly traceback?: string;
  /** What was being imported. */
  readonly origin?: string;
}

/** What the thread that holds the pipes is started with. It raises the flag after each message. */
export interface RelayData {
  readonly python: string;
  readonly port: MessagePort;
  readonly flag: Int32Array;
}

/** A line of Python's, or why there will be no more. */
export type Relayed = string | { readonly refused: string } | { readonly ended: string };
