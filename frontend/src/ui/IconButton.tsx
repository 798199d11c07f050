import type { LucideIcon } from "lucide-react";

interface Props {
  label: string;
  icon: LucideIcon;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ label, icon: Icon, ...buttonProps }: Props) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...buttonProps}>
      <Icon />
    </button>
  );
}
