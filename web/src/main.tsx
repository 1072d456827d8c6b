import "./style/theme.css";
import "./style/base.css";

import { render } from "preact";

import { embeddedSource } from "./api/dossier";
import { serverSource, takeTokenFromAddress } from "./api/server";
import { App } from "./shell/App";

async function start(page: HTMLElement): Promise<void> {
  try {
    takeTokenFromAddress();
    render(<App home={(await embeddedSource()) ?? serverSource} />, page);
  } catch (error) {
    page.textContent = `This report cannot be read; it may have been cut short. ${String(error)}`;
  }
}

const page = document.getElementById("page");
if (page) void start(page);
