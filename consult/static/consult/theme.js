// The theme that was chosen in the admin, set before the first paint.
const theme = localStorage.getItem("adminTheme");
document.documentElement.classList.toggle("dark", theme === "dark" || (theme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches));
