import type { ReactNode } from "react";

interface Props {
  title: string;
  /** The CSS grid area. It also adds the class `<gridArea>-panel`. */
  gridArea?: string;
  headerContent?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, gridArea, headerContent, children }: Props) {
  return (
    <section
      className={gridArea ? `panel ${gridArea}-panel` : "panel"}
      style={{ gridArea }}
      aria-label={title}
    >
      <header>
        <h2>{title}</h2>
        {headerContent}
      </header>
      {children}
    </section>
  );
}
